"""Git's files are read without git, so these compare with what git says."""

import os
import subprocess

import pytest

from hardwon.store import places, projects

GIT = os.environ.get("HARDWON_TEST_GIT")
SSH_CONFIG = """\
Include conf.d/*
Host git.corp.example
    HostName 10.0.0.7
Host work-* !work-lab
    HostName=github.com
Host github.com
    HostName ssh.github.com
"""


def project_of(machine, name, remote):
    with machine.context(machine.repo(name, remote)) as ctx:
        return projects.for_write(ctx)


@pytest.mark.parametrize(
    ("https", "other"),
    [
        ("https://github.com/Acme/shop", "git@work-acme:acme/shop.git"),
        ("https://github.com/acme/shop", "git@github.com:acme/shop.git"),
        ("https://github.com/acme/shop", "ssh://git@ssh.github.com:443/acme/shop.git"),
        ("https://gitlab.com/acme/shop", "lab:acme/shop"),
        ("https://git.corp.example/acme/shop", "git@git.corp.example:acme/shop"),
        ("https://acme@dev.azure.com/acme/Retail/_git/shop", "git@ssh.dev.azure.com:v3/acme/Retail/shop"),
        (
            "https://dev.azure.com/acme/retail/_git/shop",
            "https://acme.visualstudio.com/DefaultCollection/retail/_git/shop",
        ),
        ("https://dev.azure.com/acme/_git/shop", "acme@vs-ssh.visualstudio.com:v3/acme/shop/shop"),
    ],
)
def test_two_ways_to_write_a_remote_are_one_project(machine, https, other):
    (machine.home / ".ssh/conf.d").mkdir(parents=True)
    (machine.home / ".ssh/config").write_text(SSH_CONFIG)
    (machine.home / ".ssh/conf.d/lab").write_text('host lab\n\thostname "gitlab.com"\n')
    project = project_of(machine, "one", other)
    assert project_of(machine, "two", https) == project
    assert project_of(machine, "three", "git@work-lab:acme/shop") != project
    with machine.context() as ctx:
        assert projects.find(ctx, places.recorded("/elsewhere", other)) == project


def test_a_project_that_was_known_by_its_alias_stays_the_same(machine):
    project = project_of(machine, "one", "work-acme:acme/shop")
    (machine.home / ".ssh").mkdir()
    (machine.home / ".ssh/config").write_text(SSH_CONFIG)
    assert project_of(machine, "two", "work-acme:acme/shop") == project
    assert project_of(machine, "three", "https://github.com/acme/shop") == project


@pytest.mark.slow
@pytest.mark.skipif(not GIT, reason="needs git 2.45: .ci/setup.d/git.sh installs it and sets HARDWON_TEST_GIT")
@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_branches_and_commits_are_read_from_a_reftable(machine, hashes):
    shop, tree = machine.home / "shop", machine.home / "tree"
    shop.mkdir()

    def git(*arguments, cwd=shop, stdin=""):
        command = [GIT, "-c", "user.name=dev", "-c", "user.email=dev@example.com", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=cwd, env=machine.env, input=stdin, check=True, capture_output=True, text=True
        )
        return done.stdout.strip()

    def agrees(folder):
        place = places.detect(str(folder), str(machine.home))
        told = git("branch", "--show-current", cwd=folder), git("rev-parse", "HEAD", cwd=folder)
        return (place.branch, place.commit) == told

    git("init", "--ref-format=reftable", f"--object-format={hashes}", "--initial-branch=main")
    assert places.detect(str(shop), str(machine.home)).branch == "main"
    git("commit", "--allow-empty", "--message=Start")
    assert agrees(shop)
    git("update-ref", "--stdin", stdin="".join(f"create refs/heads/feature/{n:04} HEAD\n" for n in range(900)))
    git("switch", "--create", "tax/größe")
    git("commit", "--allow-empty", "--message=Tax")
    git("worktree", "add", tree, "feature/0899")
    assert agrees(shop) and agrees(tree)
    git("pack-refs")
    git("branch", "--delete", "feature/0500")
    git("switch", "--detach")
    assert agrees(shop) and agrees(tree)
    assert places.resolve_ref(str(shop / ".git"), "refs/heads/feature/0500") == ""
