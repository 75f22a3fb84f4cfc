# Plausibly's deployments. docs/scheduling.md goes from here to a finished run.
#
# PLAUSIBLY_DB must be the warehouse's absolute path, as the worker sees it. Any option of
# `plausibly run` can be a parameter; those left out come from plausibly.toml at each run.

name: plausibly

# Plausibly is installed where the worker runs, so there is no code to fetch.
pull: []

definitions:
  environment: &environment
    DO_NOT_TRACK: "1"
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"

deployments:
  - name: nightly
    description: Fits the changed cases and documents each night, on a CPU.
    entrypoint: plausibly.refresh
    parameters:
      db: "{{ $PLAUSIBLY_DB }}"
      device: cpu
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    work_pool:
      name: plausibly-cpu
      job_variables:
        env: *environment

  - name: gpu
    description: The same on a GPU, when you start it. It fails if the worker has none.
    entrypoint: plausibly.refresh
    parameters:
      db: "{{ $PLAUSIBLY_DB }}"
      device: gpu
    work_pool:
      name: plausibly-gpu
      job_variables:
        env: *environment
