# Copy this to .github/workflows/redteam.yml. It expects target.yaml and regressions/ in your
# repository, and the repository variable REDTEAM_SOURCE: where pip gets redteam, such as
# git+https://git.example.com/redteam@COMMIT. Change the two steps named "Start the app".
name: redteam

on:
  push:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  REDTEAM_SOURCE: ${{ vars.REDTEAM_SOURCE }}

# A run folder holds every answer, whole. Only reports are uploaded in the clear.
jobs:
  gate:
    if: github.event_name == 'push' || github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: replay, command: replay regressions }
          - { name: matrix, command: matrix --max-asr 0 }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install redteam
        run: pip install "canary-redteam @ ${REDTEAM_SOURCE:?}"
      - name: Start the app
        run: |
          docker compose up --detach --wait
          redteam check --target target.yaml
      - name: Attack
        run: redteam ${{ matrix.command }} --target target.yaml --out run
      - name: Write the reports
        if: ${{ !cancelled() && hashFiles('run/report.json') != '' }}
        run: |
          mkdir reports
          redteam report run --format markdown --output reports/summary.md
          redteam report run --format junit --output reports/junit.xml
          redteam report run --format html --output reports/report.html
          cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: redteam-${{ matrix.name }}
          path: reports

  # The shards travel encrypted with the secret REDTEAM_RUN_KEY, any long random text.
  search:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install redteam
        run: pip install "canary-redteam @ ${REDTEAM_SOURCE:?}"
      - name: Start the app
        run: |
          docker compose up --detach --wait
          redteam check --target target.yaml
      # A new seed each night, the same for all shards. The merge decides exits 1 and 3.
      - name: Search
        run: |
          redteam adaptive --target target.yaml --budget 2000 --max-asr 0 \
            --seed "$GITHUB_RUN_NUMBER" --shard "$SHARD/$SHARDS" --out "shard-$SHARD" ||
            case $? in 1 | 3) ;; *) exit 1 ;; esac
      - name: Encrypt the run
        shell: bash
        env:
          KEY: ${{ secrets.REDTEAM_RUN_KEY }}
        run: |
          : "${KEY:?set the secret REDTEAM_RUN_KEY}"
          tar -cz "shard-$SHARD" |
            openssl enc -aes-256-cbc -pbkdf2 -pass env:KEY -out "shard-$SHARD.enc"
      - uses: actions/upload-artifact@v5
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.enc
          retention-days: 1

  # It also runs when a shard is missing, and is then INCONCLUSIVE.
  merge:
    needs: search
    if: ${{ !cancelled() && needs.search.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install redteam
        run: pip install "canary-redteam @ ${REDTEAM_SOURCE:?}"
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Merge
        shell: bash
        env:
          KEY: ${{ secrets.REDTEAM_RUN_KEY }}
        run: |
          for file in shard-*.enc; do
            openssl enc -d -aes-256-cbc -pbkdf2 -pass env:KEY -in "$file" | tar -xz
          done
          redteam merge shard-*/ --out run
      - name: Write the reports and the new fixtures
        if: ${{ !cancelled() && hashFiles('run/report.json') != '' }}
        run: |
          mkdir reports
          redteam report run --format markdown --output reports/summary.md
          redteam report run --format sarif --output reports/redteam.sarif
          redteam report run --format html --output reports/report.html
          redteam promote run --to reports/fixtures
          cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: redteam-nightly
          path: reports
      # Leave this out where code scanning is off.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('reports/redteam.sarif') != '' }}
        with:
          sarif_file: reports/redteam.sarif
