import pytest

from goalgate.agents.reserved import why_reserved

REFUSED = r"""
goalgate approve REVIEWED --reason ok
goalgate resume --reason --help
goalgate start x --again
goalgate baseline
goalgate baseline --format json > out.json
goalgate ci --base main --allow-policy-change
goalgate advance --allow-policy-change
goalgate ci --base main --approved=REVIEWED
pytest -q && goalgate resume --reason ok
pytest; goalgate   'app'"rove" X
false || (cd src; ../.venv/bin/goalgate baseline)
if true; then goalgate baseline; fi
sh -c 'goalgate baseline'
bash -lc "cd . && sh -c 'goalgate baseline'"
bash -o pipefail -c 'goalgate baseline'
echo 'goalgate baseline' | sh
bash <<EOF⏎goalgate baseline⏎EOF
cat <<EOF⏎$(goalgate baseline)⏎EOF
cat <<'EOF' > notes⏎it's⏎EOF⏎goalgate baseline
eval "goalgate baseline"
echo "$(goalgate baseline)"
echo `goalgate baseline`
diff <(goalgate baseline) a
A=1 env -u B C=2 timeout -s KILL 5 nice -n 1 goalgate baseline
G=goalgate; $G baseline
$(which goalgate) baseline
goalgate \⏎  baseline
2>/dev/null goalgate baseline
echo REVIEWED | xargs goalgate approve
uv run --with x goalgate baseline
uv --quiet run -- python3.12 -I -m goalgate baseline
uvx --from git+https://example.com/goalgate goalgate resume
poetry run python -mgoalgate approve X
just approve X
just -f justfile ci main --allow-policy-change
just goalgate-ci --approved X
echo {} >> .goalgate/trace.jsonl
echo {} | tee -a ./src/../.goalgate/x
rm -rf .goalgate
rm -rf .goal*
mv .goalgate /tmp/x
cp forged /project/.goalgate/
cd .goalgate && rm trace.jsonl
sed -i s/retry/pass/ .goalgate/trace.jsonl
find .goalgate -type f -delete
python -c "open('.goalgate/x', 'w').write('')"
python - <<EOF⏎import shutil⏎shutil.rmtree(".goalgate")⏎EOF
git clean -fdx
goalgate check --output goalgate-baseline.yaml
cat more >> goalgate-baseline.yaml
git commit --no-verify -m x
git commit -m x --no-verif
git commit -n
git commit -anm x
git commit -am x -n
git commit -mfix -n
git -C . push --no-verify
git merge --no-verify topic
SKIP=goalgate git commit -m x
env SKIP="ruff, goalgate" git commit
export SKIP=goalgate; git commit
SKIP=goalgate sh -c 'git commit'
git -c core.hooksPath=/dev/null commit
git config --local core.hooksPath /dev/null
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit
pre-commit uninstall
python -m pre_commit uninstall
rm .git/hooks/pre-commit
"""

ALLOWED = r"""
goalgate check && goalgate advance
goalgate start approve
goalgate baseline --prune
goalgate approve --help
goalgate explain baseline
goalgate ci --base main
just ci
just validate-edit resume
git commit -m "Refuse goalgate approve; and git commit --no-verify"
git commit -m --no-verify
git commit -am -n
git commit -mnew
git commit -uno -m x
git commit -m x -- -n
git commit --no-edit --amend
git commit -m "$(cat <<'EOF'⏎Don't run `goalgate approve`⏎⏎goalgate baseline (it's for people)⏎EOF⏎)"
git commit -F - <<EOF⏎goalgate resume⏎EOF
git commit -m 'Set core.hooksPath and SKIP=goalgate'
git log -n 3 --grep=--no-verify
git push -n
git merge --no-verify-signatures topic
git config core.hooksPath
git config --get core.hooksPath
git clean -fd
git clean -fdx build
git clean -fdx -e .goalgate
git clean -ndx
SKIP=ruff git commit -m x
SKIP=goalgate ls; git commit -m x
grep -rn "goalgate approve" docs
rg -- --no-verify
echo goalgate approve
echo '$(goalgate baseline)' > notes.md
ls # && goalgate baseline
cat .goalgate/trace.jsonl 2>&1 | tail > /tmp/out
cp .goalgate/trace.jsonl /tmp
echo .goalgate/ >> .gitignore
sed -i 's/x/.goalgate/' README.md
sed -n 1p .goalgate/trace.jsonl
find . -path ./.goalgate -prune -o -name '*.pyc' -exec rm {} +
rm -rf * build/.cache
rm goalgate-baseline.yaml
python -c "print(open('.goalgate/x').read())"
python -m pytest -k "goalgate and approve"
gh pr review --approve
echo $((1 + 2)) "unclosed
"""


@pytest.mark.parametrize("command", REFUSED.strip().splitlines())
def test_refused(command):
    assert why_reserved(command.replace("⏎", "\n"), "/project")


@pytest.mark.parametrize("command", ALLOWED.strip().splitlines())
def test_allowed(command):
    assert why_reserved(command.replace("⏎", "\n"), "/project") is None
