# azure-pipelines.yml. In Azure Repos, a branch policy runs it on pull requests.
trigger: [main]
pr: [main]

schedules:
  - cron: "17 3 * * *"
    branches:
      include: [main]
    always: true

pool:
  vmImage: windows-latest

variables:
  # The version that the team builds with.
  SchemaglossVersion: 0.1.0
  # Your feed's address, or a folder with the packages. Azure Artifacts needs NuGetAuthenticate@1.
  SchemaglossFeed: $(Build.SourcesDirectory)/tools/packages

steps:
  - checkout: self
    fetchDepth: 2
    persistCredentials: true

  - task: UseDotNet@2
    inputs:
      version: 10.x

  # From another folder, since the repository's global.json may ask for an older SDK.
  - pwsh: |
      $folder = Join-Path $PWD schemagloss
      dotnet tool install schemagloss --tool-path $folder --version $env:SCHEMAGLOSSVERSION --source $env:SCHEMAGLOSSFEED
      Write-Host "##vso[task.prependpath]$folder"
    workingDirectory: $(Agent.TempDirectory)
    displayName: Install schemagloss

  # A pull request is built as a merge, whose first parent is the target branch.
  - pwsh: |
      if ($env:BUILD_REASON -eq 'PullRequest') {
        schemagloss check --against-ref HEAD~1
      } else {
        schemagloss check
      }
    displayName: Check
    condition: and(succeeded(), ne(variables['Build.Reason'], 'Schedule'))

  - pwsh: schemagloss audit
    displayName: Audit
    condition: and(succeededOrFailed(), ne(variables['Build.Reason'], 'Schedule'))

  # Refreshes the configured snapshot and profile, with a secret variable SchemaglossDb. The build
  # service needs leave to create and force-push the branch.
  - pwsh: |
      $PSNativeCommandUseErrorActionPreference = $true
      $snapshot = schemagloss path snapshot
      $profiled = schemagloss path profile
      if (-not ($snapshot -or $profiled)) { throw 'No snapshot or profile is configured.' }
      if ($snapshot) { schemagloss pull --schema env:SCHEMAGLOSS_DB --out $snapshot; git add $snapshot }
      if ($profiled) { schemagloss profile --schema env:SCHEMAGLOSS_DB; git add $profiled }
      schemagloss build
      git add (schemagloss path out)
      if (git diff --cached --name-only) {
        git -c user.name=schemagloss -c user.email=schemagloss@example.invalid commit -m 'Refresh the schema'
        git push --force origin HEAD:refs/heads/refresh-schema
      }
    displayName: Refresh the snapshot and the profile
    condition: and(succeeded(), eq(variables['Build.Reason'], 'Schedule'))
    env:
      SCHEMAGLOSS_DB: $(SchemaglossDb)
