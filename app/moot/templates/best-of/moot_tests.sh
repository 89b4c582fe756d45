# Runs a shell line of tests in a worktree, and prints its exit code last.
# What the tests write there is undone afterwards, so that the patch holds only the agent's work.
exec 2>&1
index=$(git rev-parse --absolute-git-dir)/index-before-tests
before() { GIT_INDEX_FILE=$index git -c core.autocrlf=false "$@"; }

before add --all || exit
if [ -f "$1" ]; then "$1"; else sh -c "$1"; fi  # A lone script comes as its full path, which may have spaces.
status=$?
before clean -d --force --quiet
before diff-files --name-only --relative -z | before checkout-index --force --stdin -z

echo
echo "$status"
