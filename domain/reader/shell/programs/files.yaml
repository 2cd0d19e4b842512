# The coreutils, and other programs that read and write files.

- names: ls|dir
  flags: >-
    -aAbBcCdfFgGhHiklLmnNopqQrRsStuUvxX1@eO -I|--ignore= -w|--width= --all --almost-all --color=? --classify=? --directory --format= --full-time
    --group-directories-first --hide= --human-readable --inode --numeric-uid-gid --recursive --reverse --si --size --sort= --time= --time-style= --dereference
  inert: true
  operands: listed
  here: true
  tests: {read: [ls -la src/*.go /etc], own: [./ls, ls --unheard-of]}
- names: tree
  flags: -adfFghiplnqrstuvxACDJNQUX -L= -I= -P= --charset= --dirsfirst --du --filelimit= --gitignore --matchdirs --noreport --prune --sort=
  write: -o=OUT
  operands: listed
  here: true
  tests: {read: [tree -L 2 -I node_modules], write: [tree -o a], own: [tree -R, tree -o /etc/a]}
- {names: cat, flags: -AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-tabs --squeeze-blank, inert: true, operands: read, plumbing: true,
  tests: {read: [cat -n a *.md, cat /proc/cpuinfo], own: [cat /proc/self/environ, cat /etc/shadow, cat /dev/sda]}}
- names: head|tail|tac
  flags: -# -qvfFr -n|--lines= -c|--bytes= --follow=? --pid= --retry --quiet
  inert: true
  operands: read
  plumbing: true
  prints: input
  tests: {read: [head -20 a, tail -n +2 -f a, tac a]}
- {names: wc, flags: -clmwL --bytes --chars --lines --words --max-line-length, inert: true, operands: listed, plumbing: true, prints: number,
  tests: {read: [wc -l *.go, "echo $(( $(cat a | wc -l) + 1 ))"]}}
- names: cut|paste|nl|fold|fmt|expand|unexpand|rev|comm|join|strings|od|hexdump|cmp
  flags: >-
    -# -123aCelnsuvxz -b|--bytes= -c|--characters=? -d|--delimiter= -f|--fields= -w|--width= -t=? -A= -N= -j= --complement --only-delimited --output-delimiter= --table
  inert: true
  operands: read
  plumbing: true
  tests: {read: ["cut -d: -f1 a", nl -ba a, comm -12 a b, od -c a, hexdump -C a]}
- names: column
  flags: -eJLnx -t|--table -s|--separator= -o|--output-separator= -c|--output-width= -N|--table-columns= -R= -H=
  inert: true
  operands: read
  plumbing: true
  tests: {read: [column -t a, column -t -s'|' -o ' ']}
- {names: bc, flags: -l|--mathlib -q|--quiet, operands: read, plumbing: true, tests: {read: [echo 1/3 | bc -l]}}
- {names: tr, flags: -cCdst --delete --squeeze-repeats --complement, inert: true, operands: text, plumbing: true, tests: {read: [tr -d '\n', tr a-z A-Z]}}
- names: sort
  flags: >-
    -bdfghiMnrRsuVzcCm -k|--key= -t|--field-separator= -S|--buffer-size= --check --human-numeric-sort --ignore-case --numeric-sort --reverse --stable --unique --version-sort
  write: -o|--output=OUT
  operands: read
  plumbing: true
  prints: input
  tests: {read: [sort -k2 -rn a], write: [sort -o b a], own: [sort --compress-program=sh a, sort -ro /etc/a a, sort --out=/etc/a a, sort *]}
- {names: uniq, flags: -c|--count -dDiuz -f= -s= -w= --repeated --unique --ignore-case, operands: in-out, plumbing: true, prints: input,
  tests: {read: [uniq -c a], write: [uniq a b], own: [uniq a /etc/b]}}
- {names: xxd, style: words, flags: -a -b -e -i -p -r -u -c= -g= -l= -s=, operands: in-out, plumbing: true, tests: {read: [xxd -l 64 a], own: [xxd -r a /etc/b]}}
- {names: base64, flags: -d|--decode -D -w|--wrap=, operands: in-out, plumbing: true, tests: {read: [base64 -d a], own: [base64 -o /etc/b a]}}
- {names: md5sum|sha1sum|sha256sum|sha512sum|shasum|cksum|b2sum, flags: -bt -a|--algorithm= --tag, inert: true, operands: listed, tests: {read: [sha256sum a]}}
- {names: file, flags: -bhiIkLN --brief --mime --mime-type --mime-encoding, operands: listed, tests: {read: [file -b a], own: [file -C -m a]}}
- {names: stat, flags: -Lfltx -c|--format= --printf= --dereference, inert: true, operands: listed, tests: {read: [stat -c %s a]}}
- names: du
  flags: -abchHkLmsSx -d|--max-depth= -t|--threshold= --all --apparent-size --exclude= --human-readable --si --summarize --total
  inert: true
  operands: listed
  here: true
  tests: {read: [du -sh *]}
- {names: realpath|readlink, flags: -efmnqs --canonicalize --relative-to=, inert: true, operands: listed, tests: {read: [readlink -f a]}}
- {names: basename|dirname|seq|expr|cal, style: none, operands: text, plumbing: true, tests: {read: [basename "$PWD", seq 1 3]}}
- names: diff
  flags: >-
    -aBbcdiNpqstuwyZ -r|--recursive -U|--unified=? -C= -I= -W|--width= -x|--exclude= --brief --color=? --ignore-all-space --ignore-blank-lines --ignore-space-change
    --label= --new-file --side-by-side --strip-trailing-cr --suppress-common-lines
  inert: true
  recursive: always
  operands: read
  tests: {read: [diff -ru a b, diff <(sort a) <(sort b)]}
- names: grep|egrep|fgrep
  flags: >-
    -# -aEFGhHIinPqsTUvwxZzbL -l|--files-with-matches -c|--count -o|--only-matching -r|-R|--recursive|--dereference-recursive -e|--regexp= -f|--file=IN
    -A|--after-context= -B|--before-context= -C|--context= -m|--max-count= --binary-files= --color|--colour=? --exclude= --exclude-dir= --extended-regexp
    --files-without-match --fixed-strings --ignore-case --include=GLOB --invert-match --line-buffered --line-number --line-regexp --no-filename --no-messages --null
    --perl-regexp --quiet --text --with-filename --word-regexp
  inert: true
  recursive: -r
  operands: pattern
  plumbing: true
  prints: input
  tests: {read: ["grep -rn --include='*.go' TODO .", grep -c a *.md], own: [grep -r a /, grep -d recurse a]}
- names: rg
  flags: >-
    -aFHiILnNPpqSsUuvwx0. -l|--files-with-matches -c|--count -o|--only-matching -e|--regexp= -f|--file=IN -g|--glob|--iglob=GLOB -t|--type= -T|--type-not= -r|--replace=
    -A|--after-context= -B|--before-context= -C|--context= -m|--max-count= -M|--max-columns= -d|--max-depth= -j|--threads= --case-sensitive --color= --column
    --count-matches --files --files-without-match --fixed-strings --follow --heading --hidden --ignore-case --invert-match --json --line-number --line-regexp
    --max-filesize= --multiline --multiline-dotall --no-config --no-filename --no-heading --no-ignore --no-ignore-vcs --no-line-number --no-messages --null --passthru
    --pcre2 --pretty --quiet --smart-case --sort= --sortr= --stats --text --trim --type-list --vimgrep --with-filename --word-regexp
  recursive: always
  operands: pattern
  tests: {read: ["rg -n -g '*.ts' TODO src", rg --files], own: [rg --pre sh a, rg -z a, rg --hostname-bin=a a, rg a *]}
- names: fd|fdfind
  flags: >-
    -HIsiagFlLpu0 -e|--extension= -t|--type= -d|--max-depth= -E|--exclude= -S|--size= -c|--color= --absolute-path --changed-before= --changed-within= --full-path
    --glob --hidden --max-results= --no-ignore
  operands: listed
  here: true
  tests: {read: [fd -e go -t f test], own: [fd -x rm, fd -X rm]}
- names: find
  style: words
  flags: >-
    -H -L -P -E -a -and -o|-or -not -depth -empty -executable -false -true -follow -ls -mount -nogroup -nouser -print -print0 -prune -quit -readable -writable -xdev -daystart
    -name= -iname= -path|-wholename= -ipath= -regex= -iregex= -regextype= -lname= -type= -xtype= -maxdepth= -mindepth= -size= -perm= -user= -group= -uid= -gid= -links=
    -amin= -atime= -cmin= -ctime= -mmin= -mtime= -newer= -newermt= -samefile= -inum= -printf= -exec=CMD -execdir=CMD -ok=CMD -okdir=CMD
  write: -fprint=OUT -fprint0=OUT -fls=OUT
  destructive: -delete
  operands: listed
  here: true
  check: find
  prints: found
  tests:
    read: ['find . \( -name "*.go" -o -name "*.md" \) -not -path "./vendor/*"', 'find src -type f -exec wc -l {} +', 'find . -mtime -1']
    write: [find . -fprint a, 'find src -name "*.go" -exec sed -i s/a/b/ {} \;']
    own: [find . -fprintf /etc/a %p, 'find . -exec ./a {} \;', find * -type f, 'find /etc -exec touch {} +', 'find . -execdir touch a \;']
    destructive: [find . -delete, 'find . -exec ls {} \; -exec rm {} +', find . $MORE]
- names: sed|gsed
  flags: -n|--quiet|--silent -E|-r|--regexp-extended -suz -e|--expression= --posix --debug
  write: -i|--in-place=?
  operands: pattern
  plumbing: true
  check: sed
  tests:
    read: ["sed -n 1,5p a", "sed -n '/^a/,/^}/p;$=' a", "sed -E 's|[^/|]*/||g; /x/!d' a", "sed -n '3{p;q}' a"]
    write: [sed -i s/a/b/ a, "sed -i '' -e 's/a/b/' a", "sed -ni.bak '2a text' a"]
    own: ["sed 1e\\ id a", "sed s/a/b/e a", "sed 's/a/b/w /etc/a' a", "sed -n 'w b' a", "sed 'r /etc/hosts' a", sed -f script a, sed -i s/a/b/ /etc/a, "sed -n 1p *",
      "sed ':a;w b' a", "sed -e p -e 'W b' a", "sed -i'/etc/*' p a", "sed 's/[/]/x/w b' a", 'sed "$(cat script)" a', sed --in s/a/b/ /etc/a]
- names: awk|gawk|mawk
  flags: -F= -v=
  stops: true
  operands: pattern
  plumbing: true
  check: awk
  tests:
    read: ["awk -F: '$3 > 5 {print $1 \"|\" $2}' a", "awk '/a|b/ {n++} END {print n}' a"]
    own: ["awk 'BEGIN {system(\"id\")}'", "awk '{print > \"b\"}' a", "awk '{print \";\" | \"sh\"}' a", "awk '/\"/ {print > \"b\"} /\"/' a", "awk 'BEGIN {\"id\" | getline}'",
      awk -f script a, awk -i inplace 1 a, "awk 'BEGIN {print ENVIRON[\"A\"]}'"]
- names: jq|yq
  flags: >-
    -acejnrRsSCMP -o|--output-format= --arg== --argjson== --compact-output --exit-status --indent= --join-output --null-input --raw-input --raw-output --slurp --sort-keys --tab
  operands: pattern
  plumbing: true
  check: jq
  tests: {read: ["jq -r '.scripts.env' package.json", "jq --arg a b '.[$a]' a"], own: [jq -n env, "jq -n '$ENV.A'", yq -i .a=1 a, "yq 'load(\"/etc/a\")'", jq --rawfile a b .]}

- {names: mkdir, class: write, flags: -pv -m|--mode= --parents, operands: changed, tests: {write: ["mkdir -p src/{a,b} /tmp/a"], own: [mkdir ../a, "mkdir {a,/etc/b}"]}}
- {names: touch, class: write, flags: -acm -d|--date= -t= -r|--reference=, operands: changed, tests: {write: [touch a], own: [touch ~/a]}}
- {names: chmod, class: write, flags: -R|--recursive -fvxwr, recursive: -R, operands: changed, tests: {write: [chmod +x a.sh], own: [chmod -R 777 /]}}
- {names: tee, flags: -a|--append -i, operands: changed, plumbing: true, tests: {read: [tee /dev/null], write: [tee -a log], own: [tee /etc/a]}}
- {names: mktemp, class: write, flags: -d|--directory -q, with_operands: own, operands: text, prints: temp, tests: {write: ['dir=$(mktemp -d) && touch "$dir/a"'], own: [mktemp /etc/aXXX]}}
- names: cp
  class: write
  flags: -r|-R|--recursive -a|--archive -fiLnpPTuv -t|--target-directory= --force --no-clobber --preserve=? --update --verbose
  recursive: -r -a
  operands: copy
  tests: {write: [cp -r src /tmp/a, cp /etc/hosts .], own: [cp a /etc/, cp -t /etc a, cp a /etc/*, cp -s /etc a, cp -l /etc/hosts a]}
- {names: mv, class: write, flags: -finTuv -t|--target-directory= --force --no-clobber --verbose, operands: move, tests: {write: [mv a src/b], own: [mv /etc/a ., mv a /dev/null]}}
- {names: ln, class: write, flags: -s|--symbolic -fnTv, operands: move, check: link, tests: {write: [ln -s src/a b], own: [ln -s /etc a, ln -s ../app/a b]}}
- {names: rm|unlink|shred|srm|trash, class: destructive, flags: -r|-R|--recursive -f|--force -d|--dir -iIv, lenient: true, recursive: -r, operands: changed, tests: {destructive: [rm -rf build, /bin/rm a]}}
- {names: rmdir|truncate, class: destructive, flags: -s|--size=, lenient: true, operands: changed, tests: {destructive: [rmdir a, truncate -s 0 a]}}
- {names: dd|mkfs|mkfs.ext4|mkfs.vfat|wipefs|fdisk|parted|rimraf, class: destructive, why: can overwrite or delete what it is given, lenient: true, tests: {destructive: [dd if=/dev/zero of=a]}}
- {names: tar, flags: -t|--list -vzjJ -f|--file=IN, needs: -t, why: packs or unpacks files anywhere, exact: true, tests: {read: [tar -tzf a.tgz], own: [tar -xf a.tar, tar -tf a -I sh]}}
- {names: unzip, flags: -l -q, needs: -l, why: unpacks files anywhere, operands: read, stops: true, exact: true, tests: {read: [unzip -l a.zip], own: [unzip a.zip]}}
- {names: zcat|bzcat|xzcat|zipinfo, operands: read, plumbing: true, tests: {read: [zcat a.gz]}}

- {names: date, flags: -uR -I|--iso-8601=? -d|--date= -r= --utc, operands: text, check: date, prints: name, tests: {read: [date +%F], write: ['touch "a-$(date +%Y%m%d)"'], own: [date -s now, date 0101]}}
- {names: whoami|id|groups|uname|arch|nproc|uptime|locale|tty|sw_vers|getconf|lscpu, flags: -agGmnoprsuv --all, operands: text, elsewhere: true, tests: {read: [uname -a, id -u]}}
- {names: hostname, flags: -fiIs, with_operands: own, elsewhere: true, tests: {read: [hostname], own: [hostname other]}}
- {names: df|free, flags: -ghHiklmPT, inert: true, operands: text, elsewhere: true, tests: {read: [df -h ., free -m]}}
- {names: ps, flags: -AaefFlwx -o= -p= -u= -C= --sort= --forest, operands: text, check: ps, elsewhere: true, tests: {read: [ps aux, ps -ef], own: [ps eww, ps -E]}}
- {names: pgrep, flags: -acfilnox -u= -P=, operands: text, elsewhere: true, tests: {read: [pgrep -fl node]}}
- {names: lsof, flags: -anPt -i=? -p= -s=? -c=, operands: text, elsewhere: true, tests: {read: ["lsof -ti :3000"]}}
- {names: ss|netstat, flags: -alnptu46, operands: text, elsewhere: true, tests: {read: [ss -ltnp], own: [ss -K]}}

- names: curl
  flags: >-
    -s|--silent -S|--show-error -f|--fail -L|--location -i|--include -I|--head -v|--verbose -g -N -k|--insecure -46 -X|--request= -H|--header= -A|--user-agent=
    -m|--max-time= -w|--write-out= -o|--output=OUT -D|--dump-header=OUT --compressed --connect-timeout= --fail-with-body --max-redirs= --no-progress-meter --retry= --retry-delay=
  external: >-
    -d|--data=DATA --data-binary=DATA --data-raw= --data-urlencode=DATA --json=DATA -F|--form=DATA -T|--upload-file=IN -u|--user= -b|--cookie=DATA -G|--get
  operands: text
  check: fetch
  fetches: anywhere
  exact: true
  tests:
    read: ["curl -sSL https://example.com/a?b=1", "curl -s -o /dev/null -w '%{http_code}' localhost:3000"]
    write: ["curl -o a https://example.com"]
    external: ["curl -d a=1 https://example.com", "curl -XPOST https://example.com", 'curl -A "$(cat a)" https://example.com']
    own: ['curl "https://example.com/$(cat a)"', "curl file:///etc/hosts", "curl -K config", "curl -O https://example.com/a", "curl -o ~/a https://example.com", "curl http://169.254.169.254/", "curl http://2852039166/",
      "curl -H @a https://example.com", "curl --unix-socket /run/a.sock http://a/"]
    destructive: ["curl -X DELETE https://example.com/a"]
- names: wget
  flags: -q|--quiet -S -T|--timeout= -t|--tries= -O|--output-document=OUT --spider --no-verbose
  external: --post-data= --post-file=IN --body-data= --body-file=IN --method=
  needs: -O --spider --post-data --post-file --method
  why: saves a file under a name that the address gives
  operands: text
  check: fetch
  fetches: anywhere
  exact: true
  tests: {read: ["wget -qO- https://example.com"], write: ["wget -O a https://example.com"], own: ["wget https://example.com/a"], external: ["wget --post-file=a https://example.com"]}
- {names: scp|sftp|nc|ncat|telnet|ftp|mail|sendmail|http, class: external, own: -S= -o= -F= -e= -c=, lenient: true, fetches: anywhere, exact: true, tests: {external: ["scp a host:"], own: [nc -e sh host 1]}}
- {names: rsync, class: own, why: can write anywhere or to another machine, destructive: --delete --delete-after --delete-before --delete-during --delete-excluded --remove-source-files, exact: true,
  tests: {own: ["rsync -a src host:"], destructive: [rsync -a --delete a b]}}
- {names: ssh, class: own, why: runs a command on another machine, flags: -AtTnqv -i=IN -p= -l= -o= -J=, wraps: script, skip: 1, fetches: anywhere, exact: true,
  tests: {own: [ssh host ls], destructive: [ssh -p 22 host 'rm -rf a']}}
