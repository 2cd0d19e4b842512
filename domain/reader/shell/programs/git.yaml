# git and gh.

- names: git
  class: own
  flags: -C=DIR --config|-c= -P|--no-pager --no-optional-locks --literal-pathspecs --no-replace-objects
  own: --git-dir= --work-tree= --namespace= --exec-path=? --config-env= -p|--paginate --bare
  open: true
  tests:
    read: [git --version, git -C ../other --no-pager -c color.ui=never log, git push --help]
    own: [git -c core.pager=sh log, git -c core.fsmonitor=a status, git --git-dir=a log, git --exec-path=. status, git my-alias, GIT_EXTERNAL_DIFF=a git diff]
- names: git status
  flags: -sbvz -u|--untracked-files=? --short --branch --porcelain=? --long --ignored=? --show-stash --no-renames --ahead-behind
  inert: true
  operands: listed
  here: true
  tests: {read: [git status -sb, git status --porcelain=v2]}
- names: git log|show|diff|shortlog|whatchanged|rev-list|diff-tree|diff-index|diff-files|range-diff|cherry, git stash list|show, git reflog, git reflog show
  flags: >-
    -# -abcEeFgimpPRrstuvwWz -n|--max-count=? -U|--unified=? -M|--find-renames=? -C|--find-copies=? -S= -G= -L= --abbrev=? --abbrev-commit --after= --all --all-match
    --ancestry-path --author= --author-date-order --before= --binary --boundary --branches=? --cached --check --cherry --cherry-mark --cherry-pick --color=? --color-moved=?
    --color-words=? --committer= --compact-summary --count --date= --date-order --decorate=? --diff-algorithm= --diff-filter= --dirstat=? --email --exit-code --extended-regexp
    --first-parent --fixed-strings --follow --format= --full-history --full-index --function-context --graph --grep= --histogram --ignore-all-space --ignore-blank-lines
    --ignore-cr-at-eol --ignore-space-at-eol --ignore-space-change --invert-grep --all-match --left-right --max-parents= --merge-base --merges --min-parents= --minimal --name-only --name-status
    --no-abbrev --no-color --no-commit-id --no-decorate --no-ext-diff --no-index --no-merges --no-patch --no-prefix --no-renames --no-textconv --no-walk --not --numbered --numstat
    --objects --oneline --parents --patch --patience --perl-regexp --pretty=? --quiet --raw --regexp-ignore-case --relative=? --relative-date --remotes=? --reverse --root --shortstat
    --simplify-by-decoration --since= --skip= --source --staged --stat=? --submodule=? --summary --tags=? --topo-order --until= --walk-reflogs --word-diff=?
  write: --output=OUT
  operands: git
  here: true
  tests:
    read: [git log --oneline -5 main..HEAD -- src, git log -n 3, git diff --stat HEAD~1, "git show HEAD:README.md", 'git diff "$(git merge-base main HEAD)"', git stash show -p, git reflog]
    write: [git diff --output=a]
    own: [git log --output=/etc/a, git diff --ext-diff, git show --textconv, git log --show-signature, git log $X]
- names: git blame|annotate
  flags: -bcefklnpstw -L= -M=? -C=? --date= --line-porcelain --porcelain --show-email --since= --ignore-rev=
  operands: git
  here: true
  tests: {read: ["git blame -L 1,5 a"], own: [git blame --contents /etc/hosts a]}
- names: git grep
  flags: >-
    -# -aEFGhHIiLnpPqvwWz -l|--files-with-matches|--name-only -c|--count -o|--only-matching -e= -A= -B= -C= --and --or --not --all-match --break --cached --color=? --extended-regexp
    --fixed-strings --full-name --heading --ignore-case --line-number --max-depth= --no-color --untracked --word-regexp
  recursive: always
  operands: pattern
  tests: {read: [git grep -n TODO -- src], own: [git grep -O a, git grep --open-files-in-pager=sh a]}
- names: git ls-files|ls-tree|check-ignore|check-attr|count-objects|show-ref|show-branch|for-each-ref|describe|name-rev|version
  flags: >-
    -acdHiklmnruvz -o|--others -s|--stage -t --abbrev=? --all --always --cached --contains=? --count= --deleted --directory --dirty=? --error-unmatch --exact-match --exclude-standard
    --format= --full-name --full-tree --heads --ignored --long --match= --merged=? --modified --name-only --no-merged=? --points-at= --sort= --tags --verbose --verify --quiet
  inert: true
  operands: listed
  here: true
  tests: {read: [git ls-files --others --exclude-standard, git describe --tags --abbrev=0, git ls-files | xargs wc -l]}
- {names: git lfs ls-files|status|version, flags: -lns, operands: text, here: true, tests: {read: [git lfs ls-files]}}
- {names: git merge-base, flags: -a --all --fork-point --is-ancestor --octopus, inert: true, operands: text, here: true, prints: name, tests: {read: [git merge-base main HEAD]}}
- names: git rev-parse
  flags: >-
    -q|--quiet --abbrev-ref=? --absolute-git-dir --git-common-dir --git-dir --is-bare-repository --is-inside-work-tree --short=? --show-cdup --show-prefix --show-toplevel
    --symbolic-full-name --verify
  inert: true
  operands: text
  here: true
  prints: name --short --verify --abbrev-ref
  tests: {read: [git rev-parse --show-toplevel, 'git log "$(git rev-parse --abbrev-ref HEAD)"']}
- {names: git cat-file, flags: -epst, operands: git, here: true, tests: {read: [git cat-file -p HEAD], own: ["git cat-file --filters HEAD:a"]}}
- {names: git config, flags: --get --get-all --global --local --system --show-origin --bool, operands: text, check: git config, exact: true,
  tests: {read: [git config user.name, git config --get remote.origin.url], own: [git config core.pager sh, git config --list, git config -e, git config http.extraheader]}}
- names: git branch
  flags: -arvi -l|--list --all --remotes --verbose --show-current --contains --no-contains --merged --no-merged --points-at --sort= --format= --color=? --no-color --column=?
  write: -m|--move -c|--copy -u|--set-upstream-to= -t|--track --no-track --unset-upstream
  destructive: -d|--delete -D -M -C -f|--force
  with_operands: write
  listing: -l --contains --no-contains --merged --no-merged --points-at
  operands: text
  here: true
  prints: name --show-current
  tests: {read: [git branch -avv, "git branch --list 'fix/*'", git branch --merged main], write: [git branch fix], destructive: [git branch -D fix, git branch --del fix], own: [git branch --edit-description]}
- names: git tag
  flags: -i -l|--list -n=? --contains --merged --no-merged --points-at --sort= --format=
  write: -a|--annotate -m|--message=
  destructive: -d|--delete -f|--force
  with_operands: write
  listing: -l -n --contains --merged --no-merged --points-at
  operands: text
  here: true
  tests: {read: ["git tag --sort=-v:refname", "git tag -l 'v*'"], write: [git tag -a v1 -m One], destructive: [git tag -d v1]}
- {names: git remote, flags: -v|--verbose, with_operands: own, here: true, exact: true, tests: {read: [git remote -v], own: [git remote set-url origin a, git remote add a b]}}
- {names: "git remote get-url, git worktree list, git submodule status", flags: -v --all --push --porcelain --recursive, inert: true, operands: text, here: true, tests: {read: [git remote get-url origin, git worktree list]}}
- {names: git ls-remote, flags: -ht --heads --tags --refs, operands: text, check: git remote, elsewhere: true, tests: {read: [git ls-remote --tags origin], own: [git ls-remote --upload-pack=sh a, "git ls-remote ext::sh"]}}

- {names: git add|mv, class: write, flags: -AnNuv --all --dry-run --intent-to-add --update --renormalize --verbose, operands: changed, here: true,
  tests: {write: [git add -A, git add src/*.go, git mv a b], own: [git add -p, git add -f ., git -C /etc add .]}}
- names: git commit
  class: write
  flags: -aqsv -m|--message= -F|--file=IN -n|--no-verify --all --allow-empty --amend --author= --date= --dry-run --fixup= --no-edit --no-gpg-sign --quiet --signoff --trailer=
  operands: listed
  here: true
  tests: {write: [git commit -am Fix, git commit --amend --no-edit, "git commit -m \"$(cat <<'EOF'\nFix it\n\nrm -rf is only text here.\nEOF\n)\""], own: ['git commit -m "$(other)"', git commit -e]}
- {names: git init, class: write, flags: -q -b|--initial-branch=, operands: changed, here: true, tests: {write: [git init -b main], own: [git init --template=a]}}
- {names: git switch, class: write, flags: -q -c|--create= -d|--detach -t|--track --no-track, destructive: -C|--force-create= -f|--force|--discard-changes, operands: text, here: true,
  tests: {write: [git switch -c fix, git switch main], destructive: [git switch -f main]}}
- {names: git checkout, class: write, flags: -q -b= --detach -t|--track --no-track, destructive: -B= -f|--force --ours --theirs -p|--patch, operands: listed, here: true, check: git checkout,
  tests: {write: [git checkout -b fix origin/main, git checkout -], own: [git checkout main], destructive: [git checkout -- ., git checkout a.go, git checkout HEAD src, git checkout -fb fix]}}
- {names: git restore, class: write, flags: -q -S|--staged -W|--worktree -s|--source=, operands: changed, here: true, check: git restore,
  tests: {write: [git restore --staged a], destructive: [git restore a, git restore -SW a]}}
- {names: git reset, class: write, flags: -q --soft --mixed, destructive: --hard --merge --keep, operands: listed, here: true, tests: {write: [git reset HEAD a], destructive: [git reset --hard, git reset --har]}}
- {names: "git stash, git stash push|save|pop|apply", class: write, flags: -kq -u|--include-untracked -m|--message= --index --keep-index --staged, operands: listed, here: true,
  tests: {write: [git stash -u, git stash pop], destructive: [git stash drop]}}
- names: git merge|cherry-pick|revert
  class: write
  flags: -nqx -m|--message= --continue --ff --ff-only --no-commit --no-edit --no-ff --squash
  destructive: --abort --skip
  operands: text
  here: true
  tests: {write: [git merge --no-ff fix, git cherry-pick abc], own: [git merge -s mine fix], destructive: [git merge --abort]}
- {names: git fetch|pull, class: write, flags: -qtv -p|--prune --all --depth= --dry-run --ff-only --no-rebase --no-tags --quiet --rebase --tags --unshallow, destructive: -f|--force,
  operands: text, here: true, elsewhere: true, check: git remote, tests: {write: [git fetch origin main, git pull --rebase], own: ["git pull https://example.com/a", git fetch --upload-pack=sh], destructive: ["git fetch origin +a:a"]}}
- {names: git rebase, class: own, why: rewrites history and can run commands, destructive: --skip, exact: true, tests: {own: [git rebase main, git rebase -x sh main]}}
- {names: "git clone|apply|am|bisect|archive|bundle|gc|submodule|worktree|lfs|notes|format-patch|difftool|mergetool|credential|help", class: own, exact: true, tests: {own: [git apply a.patch, git credential fill]}}
- {names: git rm, class: write, flags: -qrn --cached, destructive: -f|--force, needs: --cached, otherwise: destructive, operands: changed, here: true, tests: {write: [git rm --cached a], destructive: [git rm a]}}
- {names: git clean, flags: -n|--dry-run -dxX -f|--force -e|--exclude=, needs: -n, otherwise: destructive, operands: listed, here: true, tests: {read: [git clean -nd], destructive: [git clean -fdx, git clean -e -n -f]}}
- names: git stash drop|clear, git reflog expire|delete|drop, git worktree remove|prune, git remote remove|rm|prune, git filter-branch|filter-repo|prune|update-ref
  class: destructive
  lenient: true
  tests: {destructive: [git stash clear, git reflog expire --all, git update-ref -d a]}
- names: git push
  class: external
  flags: -qv -u|--set-upstream -n|--dry-run --all --atomic --follow-tags --no-verify --porcelain --quiet --tags
  destructive: -f|--force --force-with-lease=? --force-if-includes -d|--delete --mirror --prune
  operands: text
  check: git remote
  exact: true
  tests: {external: [git push -u origin HEAD], own: ["git push https://example.com/a", git push --receive-pack=sh], destructive: [git push -uf, git push origin +main, "git push origin :old", git push $X]}
- {names: git send-email, class: external, lenient: true, exact: true, tests: {external: [git send-email a.patch]}}

- {names: gh, class: own, flags: -R|--repo=, global: true, open: true, tests: {read: [gh --version, gh pr merge --help], own: [gh auth token, gh my-alias]}}
- names: >-
    gh pr|issue list|view|status, gh pr diff|checks, gh run list|view|watch, gh workflow|release|repo|gist list|view, gh label|cache|ruleset list,
    gh search code|commits|issues|prs|repos, gh status
  flags: >-
    -q|--jq= -L|--limit= -s|--state= -l|--label= -A|--author= -a|--assignee= -S|--search= -B|--base= -H|--head= -b|--branch= -j|--job= -c|--comments -v|--verbose
    --all --attempt= --color= --commit= --created= --draft --event= --exit-status --fail-fast --interval= --json= --language= --log --log-failed --mention= --merged --milestone=
    --name-only --order= --owner= --patch --required --sort= --status= --user= --watch --workflow= --yaml
  operands: text
  check: gh api
  fetches: https://github.com
  tests: {read: [gh pr view 12 --json title -q .title, gh -R a/b issue list -L 5, gh pr checks 1, gh run view 1 --log-failed], own: [gh pr view --web, gh pr list --json a -q env]}
- {names: gh auth status, flags: -a|--active -h|--hostname=, operands: text, elsewhere: true, tests: {read: [gh auth status], own: [gh auth status --show-token]}}
- names: gh api
  flags: -i|--include -q|--jq= -H|--header= -X|--method= --paginate --silent --slurp --cache=
  external: -f|--raw-field= -F|--field=DATA --input=IN
  operands: text
  check: gh api
  fetches: https://github.com
  exact: true
  tests: {read: [gh api repos/a/b/pulls --jq length], external: [gh api -f a=b repos/a/b/issues, gh api -X PATCH a], destructive: [gh api -X DELETE repos/a/b]}
- names: >-
    gh pr|issue create|comment|edit|close|reopen|lock|unlock, gh pr merge|review|ready|update-branch, gh issue transfer|pin|develop, gh release create|edit|upload,
    gh run rerun|cancel, gh workflow run|enable|disable, gh label create|edit, gh gist create|edit, gh repo create|fork|edit|rename|sync, gh secret|variable set
  class: external
  flags: -t|--title= -b|--body= -F|--body-file=IN
  own: -w|--web -e|--editor
  destructive: --delete-branch --admin --force --visibility= --delete-last
  lenient: true
  tests: {external: [gh pr create --title A --body B --draft, gh pr comment 1 -b Hi, gh pr merge 1 --squash], destructive: [gh pr merge 1 --delete-branch]}
- {names: "gh repo|issue|release|run|gist|label|cache|secret|variable|ssh-key delete, gh repo archive, gh release delete-asset", class: destructive, lenient: true, tests: {destructive: [gh repo delete a/b --yes]}}
