# goalgate, from .venv or else from PATH
goalgate_program := quote(shell("PATH=\"$1/.venv/bin:$PATH\"; command -v goalgate || echo goalgate", justfile_directory()))
goalgate_base := "main"

# Run the static checks
[no-exit-message]
[positional-arguments]
check *ARGUMENTS:
    @{{ goalgate_program }} check "$@"

# Judge an edited file
[no-cd]
[no-exit-message]
[positional-arguments]
validate-edit FILE *OPTIONS:
    @file="$1"; shift; {{ goalgate_program }} validate-edit "$@" -- "$file"

# Show where the change stands
[no-exit-message]
[positional-arguments]
status *OPTIONS:
    @{{ goalgate_program }} status "$@"

# Move the change forward until a gate blocks it
[no-exit-message]
[positional-arguments]
advance *OPTIONS:
    @{{ goalgate_program }} advance "$@"

# Judge the branch as CI would: just ci [BASE] [OPTIONS]
[no-exit-message]
[positional-arguments]
ci *ARGUMENTS:
    @base={{ quote(goalgate_base) }}; case "${1:--}" in -*) ;; *) base="$1"; shift ;; esac; {{ goalgate_program }} ci --base "$base" "$@"

# Run the tests
[positional-arguments]
test *ARGUMENTS:
    @scripts/test "$@"

# Time goalgate, installed as users install it, beside its peers
[positional-arguments]
bench *ARGUMENTS:
    @python3 -m venv .venv/bench && .venv/bench/bin/pip install --quiet ".[bench]"
    @.venv/bench/bin/python scripts/benchmark.py "$@"

# Run the fault tests at full size
faults:
    @GOALGATE_FULL_FAULTS=1 scripts/test tests/test_faults.py
