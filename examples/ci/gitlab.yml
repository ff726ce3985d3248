# .gitlab-ci.yml
.schemagloss:
  image: rust:1
  cache:
    key: schemagloss
    paths: [.tools]
  before_script:
    - cargo install --locked --root .tools --git https://github.com/OWNER/schemagloss
    - export PATH="$PWD/.tools/bin:$PATH"

check:
  extends: .schemagloss
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - git fetch --depth=1 origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - git worktree add --detach /tmp/target FETCH_HEAD
    - if [ -d /tmp/target/out ]; then schemagloss check --against /tmp/target/out; else schemagloss check; fi
    - schemagloss audit --format html --output audit.html
  artifacts:
    when: always
    paths: [audit.html]

# For schema = "db/schema.json". Add a pipeline schedule, and two masked variables: SCHEMAGLOSS_DB,
# and PUSH_TOKEN, a project access token that can write to the repository.
refresh:
  extends: .schemagloss
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - schemagloss pull --schema env:SCHEMAGLOSS_DB --out db/schema.json
    - schemagloss build
    - git add db/schema.json out
    - if git diff --cached --quiet; then exit 0; fi
    - git -c user.name=schemagloss -c user.email=schemagloss@example.invalid commit -m "Refresh the schema"
    - >-
      git push --force -o merge_request.create
      "https://oauth2:$PUSH_TOKEN@$CI_SERVER_HOST/$CI_PROJECT_PATH.git" HEAD:refs/heads/refresh-schema
