"""The words by which `parsing.risk` tells what a command does.

Tools of every ecosystem name their subcommands, tasks, options and variables with the same few verbs, so most tables
hold parts of names. Programs are listed only where their names say nothing.
"""

from hardwon.model.text import word_set

DELETES = "deletes files or data"
DISCARDS = "discards work"
FORCES = "overrides a safeguard or kills a process"
SKIPS_CHECKS = "skips checks"
RAISES_PRIVILEGES = "raises privileges"
RUNS_DOWNLOADS = "runs downloaded code"
PUBLISHES = "publishes, merges or deploys"
OTHER_HOST = "names another host"
CREDENTIALS = "touches credentials"
OUTSIDE = "touches files outside the project"
SETTINGS = "changes settings"
UNKNOWN = "cannot be judged"

GRAVEST_FIRST = (
    *(RAISES_PRIVILEGES, RUNS_DOWNLOADS, CREDENTIALS, FORCES, DELETES, DISCARDS, SKIPS_CHECKS, PUBLISHES),
    *(OTHER_HOST, SETTINGS, OUTSIDE, UNKNOWN),
)


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: effect for effect, listed in table.items() for word in listed.split()}


# What is allowed.

BUILDING = word_set(
    "build rebuild compile recompile assemble package bundle dist configure make test tests spec check verify validate"
    " lint vet analyze analyse typecheck fmt format fix tidy generate regenerate gen codegen makemigrations doc docs"
    " bench coverage precompile collectstatic"
)
INSTALLING = word_set("install reinstall i add get require fetch download pull use")
"""What follows these is the name of a package or a version."""
READING = word_set(
    "status diff log logs show list ls ps view info describe version help why outdated inspect search tree checks"
    " watch doctor plan query audit"
)
PREPARING = word_set(
    "init setup bootstrap prepare ci sync restore resolve update upgrade lock deps dependency dependencies vendor"
    " instantiate migrate seed fixtures clean refresh reload rehash reshim activate env venv shellenv enable start up"
    " dev develop run exec shell create new autoload dedupe local select"
)
ORDINARY_VERBS = BUILDING | INSTALLING | READING | PREPARING
TOOL_ENDINGS = ("gen", "fmt", "format", "lint", "test", "tests", "unit", "check", "make", "build", "conf", "config")
"""Of the names of generators, formatters and the like: `mockgen`, `shfmt`, `phpunit`, `qmake`, `autoreconf`."""
RUNNERS = word_set(
    "make gmake just task rake mage invoke npm pnpm yarn bun deno composer mvn mvnw gradle gradlew sbt mill lein ant"
    " mix rails nx turbo lerna tox nox poe cmake ninja meson scons gulp grunt moon hatch pdm pixi mise"
)
"""Programs that run the project's own tasks, several at a time, whatever those are called."""
TOOLS = word_set(
    "cc gcc g++ clang clang++ javac kotlinc scalac rustc swiftc ghc tsc protoc flatc thrift bison flex swig hpack"
    " black isort ruff mypy pyright flake8 prettier biome rubocop standardrb goimports stringer wire mockery pint"
    " phpstan psalm phpcs phpcbf ormolu fourmolu stylua jest vitest mocha rspec ava behave prove bats vite webpack"
    " rollup tsup sass tailwindcss aclocal libtoolize virtualenv venv ensurepip dos2unix nproc java_home sysctl"
    " cargo go dotnet swift zig dart flutter stack cabal dune bazel buck2 rebar3 nimble uv poetry pip json.tool"
    " xcodebuild xcrun pre-commit bundle pod cd pushd popd export unset set ulimit sleep wait true : [ [[ test"
)
READERS = word_set(
    "ls dir cat bat nl head tail less grep egrep rg ag find fd tree wc sort uniq cut tr sed gsed jq yq column echo"
    " printf pwd which where type command file stat du df diff cmp date whoami id uname ps pgrep lsof basename dirname"
    " realpath readlink get-content get-childitem select-string select-object"
)
FILE_TOOLS = word_set("mkdir touch cp ln chmod tar unzip gunzip tee")
INTERPRETERS = word_set(
    "python py node ruby perl php bash sh zsh dash fish pwsh powershell tsx ts-node lua julia rscript"
)
GIT_VERBS = word_set(
    "status diff log show blame grep rev-parse rev-list ls-files ls-tree ls-remote describe merge-base cat-file fetch"
    " pull add commit switch checkout branch stash submodule lfs worktree init mv config remote rebase merge tag"
    " sparse-checkout symbolic-ref check-ignore"
)
GIT_SETTINGS = ("user.name", "user.email", "pull.", "push.autosetupremote", "core.autocrlf", "core.longpaths", "color.")

# What waits for a person, even beside an ordinary verb.

PROGRAMS = _by_word(
    {
        RAISES_PRIVILEGES: "sudo doas su pkexec runas chown chgrp setcap setfacl usermod useradd setenforce nsenter",
        RUNS_DOWNLOADS: "curl wget iwr irm iex invoke-webrequest invoke-expression dlx uvx",
        DELETES: "rm rmi rmdir rd del unlink shred rimraf remove-item truncate dd mkfs dropdb rmtree",
        DISCARDS: "mv",
        FORCES: "kill pkill killall taskkill fuser kill-port reboot shutdown",
        OTHER_HOST: "ssh scp sftp ftp rsync rclone nc ncat netcat socat telnet ngrok cloudflared dig nslookup sendmail",
        CREDENTIALS: "ssh-add ssh-keygen ssh-copy-id keytool gpg printenv chpasswd",
        SETTINGS: "crontab launchctl iptables ufw spctl csrutil setx schtasks claude codex gemini hardwon",
    }
)
SERVICES = word_set(
    "gh glab aws gcloud gsutil az kubectl oc helm heroku vercel netlify fly flyctl wrangler firebase doctl railway"
    " vault ansible ansible-playbook systemctl"
)
"""Programs that act on something other than the project. Only their reading verbs are allowed."""
VERBS = _by_word(
    {
        DELETES: "rm delete remove destroy drop erase prune purge wipe nuke flush flushall flushdb truncate uninstall"
        " unpublish yank expire teardown",
        DISCARDS: "reset fresh rollback revert undo discard downgrade abandon clobber",
        FORCES: "force kill terminate unlock",
        SKIPS_CHECKS: "skip bypass disable",
        PUBLISHES: "publish deploy release upload push merge apply submit send share ship promote rollout gist tunnel"
        " expose deprecate prod production",
        CREDENTIALS: "login logout adduser auth token credential credentials secret secrets password keychain owner",
        RAISES_PRIVILEGES: "grant admin superuser createsuperuser trust",
    }
)
OPTIONS = _by_word(
    {
        RAISES_PRIVILEGES: "privileged cap dangerously dangerous yolo admin superuser sudo",
        DELETES: "delete remove purge destroy drop wipe reset loss volumes",
        FORCES: "force hard overwrite unsafe break approve",
        SKIPS_CHECKS: "skip insecure bypass deselect untrusted trusted unauthenticated nogpgcheck nocheck noqa husky"
        " lefthook dirty gosumdb gonosumdb gonosumcheck goinsecure unauthorized hookspath",
        PUBLISHES: "publish deploy upload push public prod mirror",
        OTHER_HOST: "registry proxy goproxy endpoint",
        CREDENTIALS: "token password passwd secret credential credentials askpass kubeconfig apikey",
        UNKNOWN: "preload exec execdir toolexec javaagent eval pager editor wrapper",
    }
)
"""Parts of the names of options and variables."""
NEGATIONS = word_set("no not disable disabled ignore without off false allow pass exit")
CHECKS = word_set(
    "verify verification check checks checking validate validation test tests lint hook hooks audit ssl tls cert"
    " certificate gpg gpgsign sign signature sandbox strict auth security engines platform errors failure failures"
    " fail root zero cov coverage"
)
"""With one of `NEGATIONS`, in a name or as its value, these switch a protection off."""
LOADERS = word_set(
    "bash_env env prompt_command git_ssh git_ssh_command git_config_global git_config_parameters git_config_count"
    " git_external_diff pythonstartup dyld_insert_libraries ld_audit perl5opt shell node_extra_ca_certs ssl_cert_file"
    " requests_ca_bundle curl_ca_bundle docker_host aws_profile home"
)
"""Variables that make other programs run or trust something."""

SECRET_FILES = (
    r"(?:^|[/=:@])(?:\.(?:ssh|aws|gnupg|kube|azure|netrc|pgpass|pypirc|npmrc|git-credentials|docker/config\.json)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|authorized_keys|etc/(?:shadow|passwd|sudoers)|environ|credentials(?:\.\w+)?"
    r"|secrets?\.(?:ya?ml|json|toml|env))(?:$|[/.])|\.(?:pem|key|p12|pfx|jks|keystore|tfstate)$"
)
ENV_FILE = r"(?:^|[/=@])\.env(?!.*(?:example|sample|template|dist))(?:\.[\w.]+)?$"
SETTING_FILES = (
    r"(?:^|[/=])\.(?:claude|codex|cursor|gemini|hardwon|vscode|husky|mcp\.json|github/workflows|gitlab-ci\.yml"
    r"|git/(?:hooks|config|info)|pre-commit-config\.yaml|bashrc|zshrc|profile)(?:$|[/.])|(?:claude|agents)\.md$"
)
HOME = r"(?:^|[=:@])(?:~|\$\{?home\b|%userprofile%|\$env:userprofile|/root\b|/(?:home|users)/[^/]+/?(?:$|\.))"
SYSTEM = r"(?:^|[=:])/(?:$|[:*]|(?:etc|var|proc|sys|boot|run)\b|dev/(?!null|std))"
SHARED_FOLDER = r"(?:^|[=:])/(?:tmp|var/tmp|dev/shm)\b"
HOST = (
    r"://(?:[^/@\s]*@)?([^/:\s?#]+)|^[\w.-]+@([a-z][\w.-]*):|(?<![\w.=@-])(\d{1,3}(?:\.\d{1,3}){3})(?![\w.])"
    r"|(?:^|[=@])((?:[\w-]+\.)+(?:com|net|org|io|dev|xyz|ru|cn|co|info|cloud|internal|example|invalid))(?:$|[:/])"
)
THIS_MACHINE = word_set("localhost 127.0.0.1 [ host.docker.internal")
