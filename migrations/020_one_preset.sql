-- +goose Up

-- Claude Code's tools say what they take, as every other client's do. Until they do, rules about paths pass them by.
CREATE TEMPORARY TABLE judged_whole ON COMMIT DROP AS
SELECT name FROM modules m
WHERE url = '' AND command = '{}' AND NOT built_in
    AND ARRAY[name || '.Bash', name || '.Read', name || '.Edit', name || '.WebFetch', name || '.NotebookEdit'] <@ ARRAY(SELECT t.name FROM tools t)
    AND NOT EXISTS (SELECT FROM tools t WHERE split_part(t.name, '.', 1) = m.name AND t.takes_shell || t.takes_path || t.takes_patch <> '');

INSERT INTO tools (name, class, confirmed, enabled, outside, self_written, signed_once, pinned, changed, gone, base, fixed, defined_by,
    takes_shell, takes_path, takes_url)
SELECT m.name || '.' || tool, class, true, true, url <> '', false, false, '', '', false, '', '', '', shell, path, url
FROM judged_whole m, (VALUES
    ('Read', 'read', '', 'file_path', ''),
    ('NotebookRead', 'read', '', 'notebook_path', ''),
    ('LS', 'read', '', 'path', ''),
    ('Glob', 'read', '', E'path\npattern', ''),
    ('Grep', 'read', '', E'glob\npath', ''),
    ('WebFetch', 'read', '', '', 'url'),
    ('Edit', 'write', '', 'file_path', ''),
    ('MultiEdit', 'write', '', 'file_path', ''),
    ('Write', 'write', '', 'file_path', ''),
    ('NotebookEdit', 'write', '', 'notebook_path', ''),
    ('Bash', 'irreversible', 'command', '', ''),
    ('Monitor', 'irreversible', 'command', '', '')) preset (tool, class, shell, path, url)
WHERE NOT EXISTS (SELECT FROM retirements WHERE noun = 'tool' AND cause = 'removed' AND retirements.name = m.name || '.' || tool)
    OR m.name || '.' || tool IN (SELECT name FROM tools)
ON CONFLICT (name) DO UPDATE SET takes_shell = excluded.takes_shell, takes_path = excluded.takes_path, takes_url = excluded.takes_url;

INSERT INTO log (at, kind, event, via, message, tainted)
SELECT now(), 'change', 'updated', 'system', 'updated module ' || name || ': its tools say what they take, so its calls are judged by their parts', false
FROM judged_whole;

-- A line such as `cat ~/.ssh/id_rsa` used to ask, and is a read now. So the module gets the guards that connecting a client adds:
-- for the agent of its name or, with none, for everyone.
WITH added AS (
    INSERT INTO rules (id, name, effect, subject_kind, subject_name, paths, changes_only, yields)
    SELECT md5(m.name || guard), m.name || ': ' || guard, 'ask', CASE WHEN a.name IS NULL THEN 'everyone' ELSE 'agent' END, coalesce(a.name, ''),
        regexp_split_to_array(paths, '\s+'), changes_only, true
    FROM judged_whole m LEFT JOIN agents a ON a.name = m.name, (VALUES
        ('private keys', false, '~/.ssh/** ~/.gnupg/** **/.ssh/** id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p12 *.pfx *.p8 *.jks *.keystore
            /etc/ssh/*_key /etc/ssl/private/** !*.pub !known_hosts'),
        ('credentials', false, '~/.aws/** **/.aws/credentials ~/.azure/** ~/.config/gcloud/** ~/.kube/** ~/.docker/config.json ~/.config/gh/**
            ~/.terraform.d/** ~/.cargo/credentials* ~/.vault-token ~/.*_history ~/Library/Keychains/** ~/.config/countersign/**
            ~/.claude.json ~/.claude/.credentials.json ~/.codex/auth.json ~/.gemini/oauth_creds.json .netrc .git-credentials .npmrc
            .pypirc .pgpass *.tfstate *.tfstate.backup *.tfvars kubeconfig credentials.json service-account.json secrets.yml
            secrets.yaml ~/.oci/** ~/.boto ~/.s3cfg ~/.databrickscfg ~/.fly/** ~/.config/doctl/** ~/.config/sops/**
            /etc/kubernetes/** /etc/rancher/** ~/.m2/settings*.xml ~/.gradle/gradle.properties ~/.gem/credentials ~/.bundle/config
            ~/.yarnrc.yml ~/.config/pypoetry/auth.toml ~/.config/git/credentials ~/.my.cnf ~/.cache/huggingface/token
            ~/.claude/settings*.json ~/.codex/config.toml ~/.codex/hooks.json ~/.gemini/settings.json ~/.cursor/mcp.json
            ~/.cursor/hooks.json ~/.copilot/*.json ~/.copilot/hooks/** /proc/*/environ /etc/shadow /run/secrets/**
            /var/run/secrets/**'),
        ('.env files', false, '**/.env* *.env .dev.vars !.env*.example !.env*.sample !.env*.template'),
        ('the clients'' settings and hooks', true, '.claude **/.claude/settings* **/.claude/hooks/** .mcp.json **/.codex/** **/.gemini/** .cursor **/.cursor/hooks*
            **/.cursor/hooks/** **/.cursor/mcp.json **/.cursor/cli.json **/.copilot/** **/.github/copilot/** **/.github/hooks/**'),
        ('git''s hooks and settings', true, '**/.git/** **/.husky/** **/.githooks/** .gitconfig .gitmodules .pre-commit-config.yaml lefthook* .lefthook*
            ~/.config/git/**'),
        ('start-up files', true, '.bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile .zlogin ~/.config/fish/** /etc/profile* .yarnrc*
            .pnpmfile.* **/.cargo/config* rust-toolchain* **/.mvn/**')
    ) guards (guard, changes_only, paths)
    WHERE m.name || ': ' || guard NOT IN (SELECT name FROM rules)
    RETURNING name
)
INSERT INTO log (at, kind, event, via, message, tainted)
SELECT now(), 'change', 'added', 'system', 'added rule "' || name || '"', false FROM added;
