import click

from hardwon.cli import options, output, results
from hardwon.cli.options import category_option, open_context
from hardwon.exchange.rules.skill import DEFAULT_NAME
from hardwon.operations.tools.rule_files import export_skill


@click.command()
@click.option("--name", default=DEFAULT_NAME, show_default=True, help="The skill's name, and that of its folder.")
@click.option("--description", default="", help="What the skill is for, and when to use it.")
@category_option
@options.rules_project_option
@output.json_option
def command(name: str, description: str, category: str, project: str, as_json: bool) -> None:
    """Print the rules as an Agent Skill.

    A skill is a SKILL.md file, which a coding agent loads when its description fits the task. A lesson becomes a rule
    once it has been seen 10 times, or as often as `rule_at` in config.toml says.

    \b
    Example:
      hardwon export-skill --name rules > .agents/skills/rules/SKILL.md
    """
    results.show_content(export_skill(open_context(), name, description, category, project), "skill_md", as_json)
