# For organisers: copy this to .github/workflows/tournament.yml. docs/site.md explains the set-up.
name: Tournament

on:
  pull_request:
    paths: ["bots/**"]
  push:
    branches: [main]
    paths: ["bots/**", "arena.toml"]
  workflow_dispatch:

permissions: {}

env:
  # What pip installs. The default suits a repository that is a copy of Card Arena.
  ARENA_PACKAGE: ${{ vars.ARENA_PACKAGE || '.' }}
  # A draft release holds the database. It never expires, and only people who can push may download it.
  DATABASE_RELEASE: arena-database

defaults:
  run:
    shell: bash

jobs:
  # This job runs a stranger's code, so it has no secrets and can write nothing.
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          path: entry
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Card Arena, untouched by the pull request
        working-directory: base
        run: pip install "$ARENA_PACKAGE"
      - name: Check the bots that changed
        working-directory: entry
        run: |
          if ! git diff --quiet HEAD^ HEAD -- . ':!bots'; then
            echo "::warning::This pull request also changes files outside bots/. Read them before merging."
          fi
          git diff --name-only -z HEAD^ HEAD -- bots | cut -z -d/ -f1,2 | sort -zu > "$RUNNER_TEMP/changed"
          bots=()
          while IFS= read -r -d '' path; do
            if [[ -d $path || (-e $path && ${path,,} =~ \.(py|zip)$) ]]; then bots+=("$path"); fi
          done < "$RUNNER_TEMP/changed"
          if ((${#bots[@]})); then arena check "${bots[@]}"; fi

  play:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    concurrency: tournament # one at a time, as each adds to the last one's database
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Card Arena
        run: pip install "$ARENA_PACKAGE"
      - name: Fetch the database
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          mkdir -p results
          gh release list --limit 1000 --json tagName --jq '.[].tagName' > "$RUNNER_TEMP/releases"
          if ! grep -qxF "$DATABASE_RELEASE" "$RUNNER_TEMP/releases"; then
            gh release create "$DATABASE_RELEASE" --draft --title "Tournament database" --notes "Keep this a draft."
          fi
          gh release view "$DATABASE_RELEASE" --json assets \
            --jq '.assets[] | select(.state == "uploaded") | .name' | sort > "$RUNNER_TEMP/copies"
          latest=$(tail -n 1 "$RUNNER_TEMP/copies")
          if [[ $latest ]]; then
            gh release download "$DATABASE_RELEASE" --pattern "$latest" --output - | gunzip > results/arena.db
          fi
      - name: Play
        run: |
          if [[ -f arena.toml ]]; then arena run --no-site --config arena.toml; else arena run --no-site; fi
      - name: Store the database
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # Under a new name, so that a failed upload loses nothing. The two copies before it are kept.
          copy="$RUNNER_TEMP/arena-$(date -u +%Y%m%dT%H%M%S).db.gz"
          gzip < results/arena.db > "$copy"
          gh release upload "$DATABASE_RELEASE" "$copy"
          head -n -2 "$RUNNER_TEMP/copies" | xargs -r -n 1 gh release delete-asset --yes "$DATABASE_RELEASE"
      - name: Write the site
        run: arena publish --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: results/site

  deploy:
    needs: play
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
