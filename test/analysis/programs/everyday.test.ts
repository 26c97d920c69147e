import { describe, expect, test } from "vitest";
import { effectsOf } from "./summary.js";

describe("git: data is not taken for a file or a host", () => {
  test.each([
    ["git status --short --branch", ""],
    ["git commit -m 'Ignore .env and see https://tracker.test/42'", ""],
    ["git commit -am src/app.ts", ""],
    ["git commit --fixup HEAD~2 --author 'A <a@example.com>'", ""],
    ["git commit -F docs/guide.md src/app.ts", "read docs/guide.md; read src/app.ts"],
    ["git add -A", ""],
    ["git add src README.md ':!src/util.ts'", "read src/**; read README.md"],
    ["git log --oneline -5 --grep .env -S README.md origin/main..HEAD", ""],
    ["git log --since '2 days ago' --author src --format='%h %s' -- src/gone.ts", "read src/gone.ts"],
    ["git log --stat --decorate docs/new-feature", ""],
    ["git log -L 1,5:src/app.ts", "read src/app.ts"],
    ["git diff HEAD~1 --stat -- . ':(exclude)package.json'", "read ."],
    ["git diff main...docs/fix src/app.ts", "read src/app.ts"],
    ["git diff 'main@{2024-01-01 10:00}'", ""],
    ["git show HEAD~2:src/app.ts", "read src/app.ts"],
    ["git show 'stash@{0}'", ""],
    ["git show ':/fix the build'", ""],
    ["git blame -L 10,20 src/app.ts", "read src/app.ts"],
    ["git grep -n .env -- src", "read src"],
    ["git checkout -b config/secrets/rotate origin/main", ""],
    ["git checkout docs/new-feature", ""],
    ["git switch -c src/refactor", ""],
    ["git branch -d docs/old", ""],
    ["git merge --no-ff -m 'Merge .env handling' docs/fix", ""],
    ["git rebase --onto main docs/a docs/b", ""],
    ["git tag -a v1.0 -m README.md", ""],
    ["git stash push -m .env -- src/app.ts", ""],
    ["git fetch origin main:main", ""],
    ["git pull --rebase origin main", ""],
    ["git push -u origin docs/fix", ""],
    ["git rm --cached .env", ""],
    ["git check-ignore -v .env", ""],
    ["git restore --staged .env", ""],
    ["git reset HEAD .env", ""],
    ["git config user.email dev@example.com", ""],
    ["git config --get core.pager", ""],
    ["git rev-parse --show-toplevel", ""],
    ["git worktree add /tmp/fix -b docs/fix", "write /tmp/fix"],
    ["git mv src/app.ts src/main.ts", "write src/main.ts; read src/app.ts; delete src/app.ts"],
    ["git clone --depth 1 -b main https://github.com/o/tool.git", "write tool; github.com:443"],
    ["git -C src log -1 app.ts", "read src; read src/app.ts"],
  ])("%s", (command, expected) => {
    expect(effectsOf(command)).toBe(expected);
  });
});

describe("GitHub: data is not taken for a file or a host", () => {
  test.each([
    ["gh pr create --title 'Fix /etc/passwd' --body 'See https://tracker.test/1' -B docs/base", ""],
    ["gh pr view 12 --json title,body -q .title", ""],
    ["gh pr view https://github.com/o/r/pull/12", ""],
    ["gh api /repos/o/r/pulls/1/comments --jq '.[].body' -f body=@someone", ""],
    ["gh issue list -R o/r -l docs -S 'src/app.ts in:title'", ""],
    ["gh run view 99 --log-failed", ""],
    ["gh search code .env --repo o/r", ""],
    ["gh release create v1 build/out.js#Bundle -n README.md", "read build/out.js"],
  ])("%s", (command, expected) => {
    expect(effectsOf(command)).toBe(expected);
  });
});

describe("search: data is not taken for a file or a host", () => {
  test.each([
    ["grep -rn .env src", "read src/**"],
    ["grep -e /etc/passwd -e README.md src/app.ts", "read src/app.ts"],
    ["grep -A 3 -B2 --include '*.ts' -r https://example.com", "read ./**"],
    ["grep -5 -m 1 --color=auto README.md package.json", "read package.json"],
    ["cat README.md | grep -v .env", "read README.md"],
    ["rg -t ts -g '!build' -C 2 /api/users", "read ./**"],
    ["rg -n --max-count 3 -e .env src docs", "read src/**; read docs/**"],
    ["git log | rg README.md", ""],
    ["rg --files docs", "read docs/**"],
    ["fd -e ts -E build app src", "read src/**"],
    ["find . -name .env -o -path ./config/secrets -prune -mtime -1", "read ./**"],
    ["find \\( -name a -o ! -name b \\) -newer README.md", "read README.md; read ./**"],
    ["find src -type f -newermt 2024-01-01 -printf '%p\\n'", "read src/**"],
    ["sed -n '/etc/p;/^write/,/^read/d' README.md", "read README.md"],
    ["sed -i 's/we/were/g; s|/usr/bin|/bin|' src/app.ts", "read src/app.ts; write src/app.ts"],
    ["sed -e 's/[/]e/w/' -e '$a\\' -e 'written here' README.md", "read README.md"],
    ["sed -E ':retry;N;$!bretry;y/ew/we/' README.md", "read README.md"],
    ["sed -i.bak '3i export default 1' src/app.ts", "read src/app.ts; write src/app.ts"],
    ['sed "s/old/$NEW/" README.md', "read README.md"],
    ['awk -F: \'$3 > 100 { print $1 " -> " $2 "" }\' README.md', "read README.md"],
    ["awk -v f=.env '/a|b/ && NR > 1 { print (a > b) || c }' n=1 README.md", "read README.md"],
    ['awk \'{ gsub(/"|>/, ""); printf "%s|%s\\n", $1 / 2, $2 / 3 }\' README.md', "read README.md"],
    ["jq -r .env package.json", "read package.json"],
    ["jq --arg p /etc/passwd --indent 2 '.a = $p' package.json", "read package.json"],
    ["jq -n '$ARGS.positional' --args a b", ""],
    ["yq e .env package.json", "read package.json"],
    ["yq -i '.a = 1' package.json", "read package.json; write package.json"],
    ["yq package.json", "read package.json"],
  ])("%s", (command, expected) => {
    expect(effectsOf(command)).toBe(expected);
  });
});

describe("files and text: data is not taken for a file or a host", () => {
  test.each([
    ["ls -la", "read ."],
    ["ls -I .env -w 80 src", "read src"],
    ["tree -L 2 -I build", "read ./**"],
    ["head -n 5 README.md", "read README.md"],
    ["tail -f -n +2 build/out.js", "read build/out.js"],
    ["wc -l src/*.ts", "read src/app.ts; read src/util.ts"],
    ["cut -d / -f 2 README.md", "read README.md"],
    ["cut -d= -f2 README.md", "read README.md"],
    ["sort -t / -k 2 -o build/sorted README.md", "write build/sorted; read README.md"],
    ["uniq -f 1 README.md", "read README.md"],
    ["tr -d / < README.md", "read README.md"],
    ["diff -u --label .env src/app.ts src/util.ts", "read src/app.ts; read src/util.ts"],
    ["diff -r -x build src docs", "read src/**; read docs/**"],
    ["stat -c %s README.md", "read README.md"],
    ["du -sh -d 1 src", "read src/**"],
    ["basename /etc/passwd; dirname /etc/passwd; which node; date -d yesterday +%Y/%m", ""],
    ["mkdir -p -m 755 a/b", "write a/b"],
    ["touch -d yesterday new.txt", "write new.txt"],
    ["cp README.md docs", "write docs/README.md; read README.md"],
    ["mv README.md docs/intro.md", "write docs/intro.md; read README.md; delete README.md"],
    ["rm -f build/out.js", "delete build/out.js"],
    ["ln -s ../README.md docs/readme", "write docs/readme; read README.md"],
    [
      "ln -s src current && ln -sfn docs current && cat current/guide.md",
      "write current; read src; write current; read docs; read docs/guide.md; read current/guide.md",
    ],
    ["dd if=README.md of=build/copy bs=1M", "read README.md; write build/copy"],
    ["xxd -l 16 README.md", "read README.md"],
    ["base64 -w 0 README.md", "read README.md"],
    ["patch -p1 -i build/out.js", "read build/out.js"],
    ["kill -9 123; pkill -f src/app.ts; ps aux; lsof -i :3000", ""],
    ["chmod +x run.sh && ./run.sh", "write run.sh"],
    ["bash -n run.sh", "read run.sh"],
  ])("%s", (command, expected) => {
    expect(effectsOf(command)).toBe(expected);
  });
});

describe("packages and builds: data is not taken for a file or a host", () => {
  test.each([
    ["npm install -D docs @types/node lodash@4 alias@npm:other github:o/r", ""],
    ["npm run build -- --watch", ""],
    ["npm test -- src/app.ts -t docs", "read src/app.ts; read docs"],
    ["npm view src version", ""],
    ["npm version patch -m 'Release README.md'", ""],
    ["npx -y prettier@3 --check src", "read src/**; $ prettier --check src"],
    ["npx tsc --noEmit -p package.json", "read package.json; $ tsc --noEmit -p package.json"],
    ["npx vitest run -t /api/users", "$ vitest run -t /api/users"],
    ["npx eslint --fix --ext .ts src", "write src/**; $ eslint --fix --ext .ts src"],
    ["pnpm --filter docs build", ""],
    ["pnpm add -w src", ""],
    ["yarn workspace docs add src", ""],
    ["bun run build", ""],
    ["pip install -r README.md 'docs>=2' src", "read README.md"],
    ["pip3 install -e '.[dev]'", "read ./**"],
    ["python3.12 -m pip install --upgrade pip", "$ pip install --upgrade pip"],
    ["python -m pytest src/app.ts::test_a -k docs -x", "read src/app.ts; $ pytest src/app.ts::test_a -k docs -x"],
    ["python -c 'open(\".env\")'", ""],
    ["python3 -m venv .venv", "write .venv; $ venv .venv"],
    ["python3 -m http.server 8000", "$ http.server 8000"],
    ["uv run --with docs pytest -q", "$ pytest -q"],
    ["uv run src/tool.py", "read src/tool.py; $ python src/tool.py"],
    ["uv add src", ""],
    ["ruff check --select E,F src", "read src/**"],
    ["node -e 'console.log(\"/etc/passwd\")'", ""],
    ["node --import tsx src/app.ts --port 3000 /api/users", "read src/app.ts"],
    ["perl -pi -e 's/a/b/' README.md", "read README.md; write README.md"],
    ["cargo test -p docs src -- --nocapture", ""],
    ["cargo +nightly build --release", ""],
    ["go test -run docs ./src/...", "read src/**"],
    ["go get example.com/mod@latest", ""],
    ["go build -o build/app . && build/app", "write build/app; read ./**"],
    ["make -j 4 -C src build", "read src"],
    ["gcc -O2 -Wall -std=c11 -Isrc -DX=/etc -o app src/a.c -lm && ./app", "read src; write app; read src/a.c"],
    ["cmake -S . -B build -DCMAKE_INSTALL_PREFIX=/usr", "read .; write build"],
    ["apt-get install -y --no-install-recommends docs", ""],
  ])("%s", (command, expected) => {
    expect(effectsOf(command)).toBe(expected);
  });
});

describe("services: data is not taken for a file or a host", () => {
  test.each([
    [
      "curl -fsSL -H 'Referer: https://other.test' -X POST -d user@example.com https://api.example.com/etc/passwd",
      "api.example.com:443",
    ],
    ["curl -s -o /dev/null -w '%{http_code}' --max-time 5 -u a:b localhost:3000/health", "localhost:3000"],
    ["curl --data-raw @.env -b 'a=.env' -e https://other.test https://example.com", "example.com:443"],
    ['curl "https://example.com/users/$ID"', "example.com:443"],
    ["wget -qO- https://example.com/a.sh", "example.com:443"],
    ["wget -nv -P build https://example.com/dl/a.tgz?x=1", "write build/a.tgz; example.com:443"],
    ["ssh -p 2222 dev@example.com cat /etc/passwd -i .env", "example.com:2222"],
    ["ssh -o StrictHostKeyChecking=no -L 8080:db:5432 example.com", "example.com:22"],
    ["scp README.md example.com:/etc/passwd", "read README.md; example.com:22"],
    ["rsync -avz src/ example.com:/var/www", "read src/**; example.com:22"],
    ["nc -zv -w 2 localhost 5432", "localhost:5432"],
    ["dig +short example.com MX", "example.com:53"],
    ["docker run --rm -w /etc -v data:/var/lib -e A=/etc/passwd node:20 cat -v /etc/passwd", ""],
    ["docker exec -it -u root app cat /etc/shadow", ""],
    ["docker build -t app:1 --build-arg A=.env .", "read ./**"],
    ["docker cp app:/etc/passwd build/", "write build/passwd"],
    ["docker compose -f package.json up -d --build docs", "read package.json"],
    ["docker compose exec db psql -h other.test -f /etc/x", ""],
    ["docker logs -f --tail 5 src", ""],
    ["kubectl get pods -n docs -o jsonpath='{.items[*].metadata.name}'", ""],
    ["kubectl logs -f deploy/src -c docs", ""],
    ["kubectl exec -it src -- cat -n /etc/passwd", ""],
    ["kubectl cp prod/web:/etc/passwd build/copy", "write build/copy"],
    ["helm upgrade -i docs repo/chart -f package.json --set url=https://other.test", "read package.json"],
    ["terraform -chdir=src plan -var path=/etc/passwd -out plan.bin", "read src; write src/plan.bin"],
    ["aws s3 cp s3://bucket/.env build/ --profile docs", "write build/.env"],
    ["aws logs tail /var/log/app --since 1h", ""],
    ["aws sqs send-message --queue-url https://sqs.test/1 --message-body README.md", ""],
    ["gcloud run deploy docs --image registry.test/app --region src", ""],
    ["psql -h db.test -p 5433 -U docs -c 'select 1' src", "db.test:5433"],
    ["mysql -h db.test -psecret -e 'select 1' docs", "db.test:3306"],
    ["redis-cli -h cache.test GET /etc/passwd", "cache.test:6379"],
    ["sqlite3 :memory: 'select 1'", ""],
    ["mysql -e $'create table t (\\n source text,\\n system text)'", ""],
  ])("%s", (command, expected) => {
    expect(effectsOf(command)).toBe(expected);
  });
});
