# .gitlab-ci.yml
.schemagloss:
  image: mcr.microsoft.com/dotnet/sdk:10.0
  variables:
    # The version that the team builds with.
    SCHEMAGLOSS_VERSION: 0.1.0
    # Your feed's address, or a folder with the packages.
    SCHEMAGLOSS_FEED: $CI_PROJECT_DIR/tools/packages
  before_script:
    # From another folder, since the repository's global.json may ask for an older SDK.
    - (cd && dotnet tool install --global schemagloss --version "$SCHEMAGLOSS_VERSION" --source "$SCHEMAGLOSS_FEED")
    - export PATH="$HOME/.dotnet/tools:$PATH"

check:
  extends: .schemagloss
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # A merged results pipeline has the target branch's last commit, and any other the merge base.
    - target=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git fetch --depth=1 origin "$target"
    - schemagloss check --against-ref "$target"
    - schemagloss audit --format html --output audit.html
  artifacts:
    when: always
    paths: [audit.html]

# Refreshes the configured snapshot and profile. Add a pipeline schedule, and two masked variables:
# SCHEMAGLOSS_DB, and PUSH_TOKEN, a project access token that can write to the repository.
refresh:
  extends: .schemagloss
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - snapshot=$(schemagloss path snapshot)
    - profile=$(schemagloss path profile)
    - if [ -z "$snapshot$profile" ]; then echo "No snapshot or profile is configured." >&2; exit 1; fi
    - if [ -n "$snapshot" ]; then schemagloss pull --schema env:SCHEMAGLOSS_DB --out "$snapshot"; git add "$snapshot"; fi
    - if [ -n "$profile" ]; then schemagloss profile --schema env:SCHEMAGLOSS_DB; git add "$profile"; fi
    - schemagloss build
    - git add "$(schemagloss path out)"
    - if git diff --cached --quiet; then exit 0; fi
    - git -c user.name=schemagloss -c user.email=schemagloss@example.invalid commit -m "Refresh the schema"
    - >-
      git push --force -o merge_request.create
      "https://oauth2:$PUSH_TOKEN@$CI_SERVER_HOST/$CI_PROJECT_PATH.git" HEAD:refs/heads/refresh-schema
