name: schemagloss
description: Fails when the committed prompt is out of date, or a stored value has changed meaning

inputs:
  working-directory:
    description: The folder of schemagloss.toml
    default: .
  out:
    description: The folder of the artifacts, if it is not the configured one
    default: ""
  check:
    description: Run `schemagloss check`; on a pull request, against the target branch
    default: "true"
  accept:
    description: Columns whose changed meaning is accepted, one a line
    default: ""
  audit:
    description: Run `schemagloss audit` with the configured gates
    default: "true"
  source:
    description: A folder of the workspace, or an address, with a release's files, if they are not to come from this action's repository
    default: ""

runs:
  using: composite
  steps:
    - name: Install schemagloss
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SOURCE: ${{ inputs.source }}
        REPOSITORY: ${{ github.action_repository || github.repository }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"

    - name: Check and audit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        OUT: ${{ inputs.out }}
        CHECK: ${{ inputs.check }}
        ACCEPT: ${{ inputs.accept }}
        AUDIT: ${{ inputs.audit }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/run.sh"
