"""The Agent Skill that teaches a model to use hardwon. `hardwon init` copies it to where a client looks."""

import os

NAME = "hardwon-memory"
FOLDER = os.path.join(os.path.dirname(__file__), NAME)


def text() -> str:
    with open(os.path.join(FOLDER, "SKILL.md"), encoding="utf-8") as file:
        return file.read()
