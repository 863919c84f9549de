name: Skill Bench
description: Benches the skills that a pull request changes, and fails if one got worse.

inputs:
  anthropic-api-key:
    description: The key that the runs use. The pull request's code can read it, so give it a spending limit.
    required: true
  path:
    description: A skill, a folder of skills or a plugin.
    default: .
  base:
    description: The commit to compare with. Check out with fetch-depth 0, so that it is there.
    default: ${{ github.event.pull_request.base.sha }}
  model:
    description: The model for both versions' runs.
    default: sonnet
  budget:
    description: The most dollars that the job may spend.
    default: "10"
  min-score:
    description: The score, from 0 to 1, that a new skill must reach.
    default: ""
  require-ready:
    description: Whether a new skill must be ready.
    default: "false"
  claude-code-version:
    description: The version of Claude Code to install.
    default: latest

outputs:
  results:
    description: The folder that holds collection.html, collection.xml (JUnit) and each skill's report.
    value: ${{ steps.bench.outputs.results }}

runs:
  using: composite
  steps:
    - name: Install Claude Code
      shell: bash
      working-directory: ${{ runner.temp }} # away from the pull request's .npmrc
      env:
        VERSION: ${{ inputs.claude-code-version }}
      run: npm install --global "@anthropic-ai/claude-code@$VERSION"

    - name: Bench the skills that changed
      id: bench
      shell: bash
      env: # inputs reach the script only as variables, so none can be read as code
        ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
        SKILLS: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        MODEL: ${{ inputs.model }}
        BUDGET: ${{ inputs.budget }}
        MIN_SCORE: ${{ inputs.min-score }}
        REQUIRE_READY: ${{ inputs.require-ready }}
      run: |
        if [ "$GITHUB_EVENT_NAME" = pull_request_target ]; then
          echo "::error::pull_request_target would run a stranger's code with your secrets. Use pull_request."
          exit 2
        fi
        results=$(mktemp -d "$RUNNER_TEMP/bench-XXXXXX")
        echo "results=$results" >> "$GITHUB_OUTPUT"
        options=(--yes --workspace="$results" --base="$BASE" --model="$MODEL" --budget="$BUDGET")
        [ -z "$MIN_SCORE" ] || options+=(--min-score="$MIN_SCORE")
        [ "${REQUIRE_READY:-false}" = false ] || options+=(--require-ready)
        python3 "$GITHUB_ACTION_PATH/../../../scripts/bench.py" run "${options[@]}" -- "$SKILLS"
