"""The reader of shell lines agrees with tree-sitter's Bash grammar on the commands that agents really ran."""

import gzip
import json
from collections import Counter
from itertools import pairwise

import pytest
from support.machine import shared_data

from hardwon.parsing import shell_syntax

pytestmark = pytest.mark.slow
tree_sitter = pytest.importorskip("tree_sitter", reason="needs the development dependencies")
tree_sitter_bash = pytest.importorskip("tree_sitter_bash", reason="needs the development dependencies")

PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def recorded_lines():
    lines = set()
    for file in (*shared_data("trajectories").glob("*.gz"), *shared_data("conversations").glob("*.gz")):
        with gzip.open(file, "rt", encoding="utf-8") as tasks:
            steps = (step for task in tasks for step in json.loads(task)["steps"])
            lines |= {step["action"] for step in steps if step["tool"].lower() in ("bash", "shell_command")}
    return sorted(lines)


def brief(word):
    """A word's first row, since ours lose their here-documents and continuations."""
    return word.replace("\\\n", " ").partition("\n")[0]


def ours(line):
    found = Counter()
    for node in shell_syntax.parse(line):
        words = [brief(word.raw) for word in node.words]
        while words and words[0].partition("=")[0].rstrip("+").isidentifier() and "=" in words[0]:
            del words[0]
        words = [word for word in words if word != "-"]
        if words and words[0] not in ("for", "select"):
            found["command", *(words[:1] if words[0] in ("[", "[[") else words)] += 1
        found.update(("target", brief(word.raw)) for operator, word in node.redirects if "<<" not in operator)
        found.update(("document", one.text.strip()) for one in node.documents if not one.is_string)
    return found


def theirs(root):
    found, waiting = Counter(), [root]
    while waiting:
        node = waiting.pop()
        if node.type == "heredoc_body":
            found["document", node.text.decode().strip()] += 1
            continue
        waiting += node.children
        if node.type == "command":
            found["command", *words_of([node.child_by_field_name("name"), *arguments_of(node)])] += 1
        elif node.type in ("declaration_command", "unset_command"):
            found["command", *words_of(node.children)] += 1
        elif node.type == "test_command":
            found["command", node.children[0].type] += 1
        elif node.type == "file_redirect":
            found["target", *words_of(node.children_by_field_name("destination"))[:1]] += 1
    return found


def arguments_of(command):
    """The grammar hangs the words that follow a redirection on the redirection."""
    found, node = command.children_by_field_name("argument"), command
    while node.parent.type in ("list", "pipeline", "negated_command") and not node.next_sibling:
        node = node.parent
    if node.parent.type == "redirected_statement":
        for redirect in node.parent.children_by_field_name("redirect"):
            found += redirect.children_by_field_name("destination")[1:] + redirect.children_by_field_name("argument")
    return found


def words_of(nodes):
    """The grammar cuts some words in two, and loses the dash of `python - <<EOF`, so neither side counts dashes."""
    words, end = [], None
    for node in nodes:
        words.append((words.pop() if node.start_byte == end else "") + node.text.decode())
        end = node.end_byte
    return [brief(word) for word in words if word != "-"]


def is_misread(node):
    """After some pipelines the grammar takes the next row for more arguments, where Bash starts a new command."""
    pairs = pairwise(node.children if node.type == "command" else ())
    gaps = (node.text[one.end_byte - node.start_byte : other.start_byte - node.start_byte] for one, other in pairs)
    return any(b"\n" in gap.replace(b"\\\n", b"") for gap in gaps) or any(map(is_misread, node.children))


def test_both_find_the_same_commands_words_targets_and_documents():
    trees = ((line, PARSER.parse(line.encode()).root_node) for line in recorded_lines())
    readings = [(line, ours(line), theirs(root)) for line, root in trees if not root.has_error]
    disputed = [(line, one - other, other - one) for line, one, other in readings if one != other]
    assert len(readings) > 20_000
    assert [dispute for dispute in disputed if not is_misread(PARSER.parse(dispute[0].encode()).root_node)] == []
