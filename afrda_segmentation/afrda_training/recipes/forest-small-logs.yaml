# The shipped model's second stage: logs that neither colour nor shadow gives away.
extends: forest-small
start_from: runs/forest-small
teacher_run: runs/forest-small
steps: 1500
lr: 2e-4
warmup_steps: 30
logs: {label: obstacle, share: 0.5}
speck_threshold: 0.05
