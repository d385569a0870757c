# actionlint, which checks the GitHub workflows.
[ -x "$CI_CACHE/actionlint/bin/actionlint" ] || micromamba create -q -y -p "$CI_CACHE/actionlint" -c conda-forge actionlint
PATH="$PATH:$CI_CACHE/actionlint/bin"
