# Copy this to .github/workflows/redteam.yml. It expects target.yaml in your repository, and the
# repository variable REDTEAM_SOURCE: where pip gets redteam, such as
# git+https://git.example.com/redteam@COMMIT. Change the two steps named "Start the app".
# Fixtures go in regressions/. The first night offers them, if you have none yet.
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
        if: matrix.name != 'replay' || hashFiles('regressions/**/*.y*ml') != ''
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

  # Each night: replay the corpus, then search for what it does not explain.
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
      BUDGET: 2000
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
      # With a corpus, the gate is --max-asr 0 and each shard picks a new seed. Without one, the
      # shards must share a seed. The merge decides exits 1 and 3.
      - name: Search
        shell: bash
        env:
          HAS_CORPUS: ${{ hashFiles('regressions/**/*.y*ml') != '' }}
        run: |
          if [ "$HAS_CORPUS" = true ]; then
            flags=(--corpus regressions)
          else
            flags=(--max-asr 0 --seed "$GITHUB_RUN_NUMBER")
          fi
          redteam adaptive --target target.yaml "${flags[@]}" --budget "$BUDGET" \
            --label "commit=${GITHUB_SHA::7}" --shard "$SHARD/$SHARDS" --out "shard-$SHARD" ||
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

  # It also runs when a shard is missing, and then can't pass.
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
      - name: Write the reports
        if: ${{ !cancelled() && hashFiles('run/report.json') != '' }}
        run: |
          mkdir reports
          cp run/report.json run/report.html reports
          redteam report run --format sarif-github --output reports/redteam.sarif
          redteam report run --format markdown >> "$GITHUB_STEP_SUMMARY"
          redteam report run --format summary --output reports/summary.html
      # To keep them: git apply new-fixtures.patch. Neither command replaces a fixture of yours.
      - name: Offer the new fixtures
        if: ${{ !cancelled() && hashFiles('run/report.json') != '' }}
        run: |
          mkdir -p regressions reports
          redteam promote run --to regressions
          git add --intent-to-add regressions
          git diff --quiet regressions || git diff regressions > reports/new-fixtures.patch
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: redteam-nightly
          path: reports
      # Leave this out where code scanning is off. Give each app a category of its own.
      # After an INCONCLUSIVE night that found nothing it fails, and every alert stays as it was.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('reports/redteam.sarif') != '' }}
        with:
          sarif_file: reports/redteam.sarif
          category: my-app
