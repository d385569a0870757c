import itertools
import random

from pathspec import GitIgnoreSpec

from hardwon.parsing import globs


def test_globs_match_as_in_gitignore():
    parts = ("a", "b.md", "*", "*.md", "**", "[ab]", "?")
    middles = ("/".join(chosen) for size in (1, 2, 3) for chosen in itertools.product(parts, repeat=size))
    paths = ["/".join(chosen) for size in (1, 2, 3) for chosen in itertools.product(("a", "b.md", "cc"), repeat=size)]
    for middle in random.Random(0).sample(list(middles), 80):
        # The library differs from git on a final `**/`.
        for glob in (middle, f"/{middle}", middle if middle.endswith("**") else f"{middle}/"):
            spec = GitIgnoreSpec.from_lines([glob])
            assert [p for p in paths if globs.matches(p, [glob])] == [p for p in paths if spec.match_file(p)], glob


def test_a_folder_with_brackets_in_its_name_needs_no_escapes():
    assert globs.matches("app/[id]/page.tsx", ["app/[id]/**"])
