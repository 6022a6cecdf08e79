# The small model's third stage: frames with water, puddles, logs and rocks are drawn more often.
extends: forest-small-dressed
format_version: 2
start_from: runs/forest-small-dressed
rare_class_temperature: 0.2
pasting: {share: 0.7, puddle_share: 0.35, littered_share: 0.3}
steps: 1200
lr: 2.5e-4
seed: 2
threshold: 0.65
