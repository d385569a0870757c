# shellcheck shell=bash
# PowerShell, which runs the hook lines that are written for Windows.

export HARDWON_TEST_POWERSHELL="$CI_CACHE/powershell/bin/pwsh"
[ -x "$HARDWON_TEST_POWERSHELL" ] ||
    micromamba create --yes --quiet --prefix "$CI_CACHE/powershell" --channel conda-forge powershell=7.6.6
