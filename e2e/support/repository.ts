// Shell scripts for the tests of undo.

/** Holds a command until the file `node_modules/go` appears. Its two files lie in a folder that undo leaves out. */
export const PAUSE =
  'mkdir -p node_modules; touch node_modules/started; until [ -e node_modules/go ]; do sleep 0.02; done; rm -r node_modules'

/** Unpushed branches, one of them packed, a tag, two stashes, staged and unstaged work, and ignored files. */
export const REPOSITORY = `
  git init -q -b main . && git config user.name Ann && git config user.email ann@example.com
  printf '.env\\n*.db\\ndata/\\nnode_modules/\\n' > .gitignore
  mkdir src data; echo one > src/a.txt; echo two > src/b.txt; echo notes > notes.md
  git add -A; git commit -qm first; git tag v1
  git checkout -qb packed; echo packed > p.txt; git add -A; git commit -qm packed; git checkout -q main; git gc -q
  git checkout -qb wip; echo wip > w.txt; git add -A; git commit -qm wip; git checkout -q main
  echo more >> src/a.txt; git commit -qam second
  echo first >> src/b.txt; git stash -q; echo second >> src/b.txt; git stash -q
  echo staged > staged.txt; git add staged.txt; echo unstaged >> src/a.txt; echo untracked > new.txt
  echo PASSWORD=hunter2 > .env; chmod 600 .env; echo rows > local.db; echo upload > data/photo.jpg; chmod 700 data`

/** All that Git knows, and that every object which this needs is sound. */
export const GIT_STATE = `git symbolic-ref -q HEAD; git for-each-ref; git stash list; git reflog --all; git ls-files --stage
  git config --local --list; git fsck --no-dangling --no-progress 2>&1`
