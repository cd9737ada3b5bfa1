# For organisers: copy this to .github/workflows/tournament.yml. docs/organising.md explains the set-up.
# In a public repository, anyone can read every entry, every pull request and these jobs' logs.
name: Tournament

on:
  pull_request:
    paths: ["bots/**"]
  push:
    branches: [main]
    paths: ["bots/**", "arena.toml"]
  workflow_dispatch:
    inputs:
      continuing:
        description: Only go on with what ran out of time
        type: boolean
        default: false

permissions: {}

env:
  # Where pip finds Card Arena. The default suits a repository that is a copy of Card Arena.
  ARENA_PACKAGE: ${{ vars.ARENA_PACKAGE || '.' }}
  # `run` plays a new tournament each time. `ladder` brings one standing ranking up to date.
  ARENA_COMMAND: ${{ vars.ARENA_COMMAND || 'run' }}
  # GitHub ends a job after 6 hours, so play stops after 5, and another run goes on with it.
  PLAY_SECONDS: "18000"
  # The oldest tournaments are deleted to keep within these two.
  MOST_TOURNAMENTS: "20"
  MOST_DATABASE_MB: "1500"
  # The oldest are withdrawn from the site to keep within this. GitHub Pages takes 1 GB.
  MOST_SITE_MB: "900"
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
        run: pip install "$ARENA_PACKAGE" "card-arena[wasm]"
      - name: Check the bots that changed
        working-directory: entry
        run: |
          if ! git diff --quiet HEAD^ HEAD -- . ':!bots'; then
            echo "::warning::This pull request also changes files outside bots/. Read them before merging."
          fi
          git diff --name-only -z HEAD^ HEAD -- bots | cut -z -d/ -f1,2 | sort -zu > "$RUNNER_TEMP/changed"
          bots=()
          while IFS= read -r -d '' path; do
            if [[ -d $path || (-e $path && ${path,,} =~ \.(py|py\.txt|ipynb|wasm|zip|tar|tar\.gz|tgz)$) ]]; then bots+=("$path"); fi
          done < "$RUNNER_TEMP/changed"
          if ((${#bots[@]})); then arena check "${bots[@]}"; fi

  play:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    concurrency: tournament # one at a time, as each adds to the last one's database
    permissions:
      contents: write
      actions: write # to start the run that goes on
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Card Arena
        run: pip install "$ARENA_PACKAGE" "card-arena[wasm]"
      - name: Fetch the database
        id: fetch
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
          # A copy's name ends in the commit whose tournament was the last to start.
          basename "${latest##*-}" .db.gz > "$RUNNER_TEMP/started"
      - name: Play
        env:
          CONTINUING: ${{ inputs.continuing }}
        run: |
          settings=(--db results/arena.db --no-site)
          if [[ -f arena.toml ]]; then settings+=(--config arena.toml); fi
          has_time() { [[ ! -e $RUNNER_TEMP/out-of-time ]]; }
          # A command that is stopped keeps the games that it has played.
          play() {
            local status=0 left=$((PLAY_SECONDS > SECONDS ? PLAY_SECONDS - SECONDS : 1))
            timeout --foreground --kill-after=5m "$left" arena "$@" || status=$?
            if ((status == 124)); then touch "$RUNNER_TEMP/out-of-time"; else return "$status"; fi
          }

          if [[ $ARENA_COMMAND == ladder ]]; then
            play ladder "${settings[@]}"
          else
            before=$(arena list --json)
            unfinished=$(jq -r 'map(select(.format != "ladder"))[-1:][] | select(.status != "finished").tournament' <<< "$before")
            if [[ $unfinished ]]; then
              play resume -- "$unfinished" || echo "::warning::The unfinished tournament could not be resumed."
            fi
            if has_time && [[ $CONTINUING != true || $(cat "$RUNNER_TEMP/started") != "$GITHUB_SHA" ]]; then
              play run "${settings[@]}"
              # Time may have run out before the tournament was stored.
              if has_time || (($(arena list --json | jq length) > $(jq length <<< "$before"))); then
                echo "$GITHUB_SHA" > "$RUNNER_TEMP/started"
              fi
            fi
          fi
      - name: Keep the database within bounds, and write the site
        timeout-minutes: 35
        run: |
          # Oldest first. A ladder and the newest tournament always stay.
          arena list --json | jq -r 'map(select(.format != "ladder")) | .[:-1][].tournament' > "$RUNNER_TEMP/older"
          mapfile -t older < "$RUNNER_TEMP/older"
          exceeds() { (($(du -sm "$1" | cut -f1) > $2)); }
          while ((${#older[@]})) && { ((${#older[@]} >= MOST_TOURNAMENTS)) || exceeds results/arena.db "$MOST_DATABASE_MB"; }; do
            arena delete --yes -- "${older[0]}"
            older=("${older[@]:1}")
          done
          settings=(--db results/arena.db --site results/site)
          if [[ -f arena.toml ]]; then settings+=(--config arena.toml); fi
          arena publish "${settings[@]}" --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          for name in "${older[@]}"; do
            if exceeds results/site "$MOST_SITE_MB"; then arena publish --withdraw="$name"; fi
          done
      - name: Store the database
        if: always() && steps.fetch.outcome == 'success'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if [[ ! -s results/arena.db ]]; then exit 0; fi
          # Under a new name, so that a failed upload loses nothing. The two copies before it are kept.
          copy="$RUNNER_TEMP/arena-$(date -u +%Y%m%dT%H%M%S)-$(cat "$RUNNER_TEMP/started").db"
          arena backup "$copy"
          gzip "$copy"
          gh release upload "$DATABASE_RELEASE" "$copy.gz"
          head -n -2 "$RUNNER_TEMP/copies" | xargs -r -n 1 gh release delete-asset --yes "$DATABASE_RELEASE"
      - name: Go on in another run, if time ran out
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if [[ -e $RUNNER_TEMP/out-of-time ]]; then gh workflow run "$GITHUB_WORKFLOW" --field continuing=true; fi
      - uses: actions/upload-pages-artifact@v5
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
        uses: actions/deploy-pages@v5
