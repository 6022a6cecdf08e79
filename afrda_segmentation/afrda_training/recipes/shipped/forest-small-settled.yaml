# The small model's last stage. Having met so many grounds, it must be told that snow is not one.
extends: forest-small-shaded
format_version: 2
start_from: runs/forest-small-shaded
sources:
  - {root: data/ycor, weight: 10}
  - {root: data/views/train, weight: 2.5, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/landscapes/train, weight: 4, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/outdoor-people/train, weight: 2, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/gazebo, format: rendered, weight: 5}
  - {root: data/gazebo-photos, format: rendered, weight: 5.5}
  - {root: data/gazebo-bark, format: rendered, weight: 2.5}
  - root: data/gazebo-snow
    format: rendered
    weight: 0.4
    classes:  # only its ground is labelled
      grass: [unfamiliar]
      smooth_trail: [unfamiliar]
      puddle: [ground, not_ground]
      obstacle: [ground, not_ground]
      low_vegetation: [ground, not_ground]
      high_vegetation: [ground, not_ground]
      sky: [ground, not_ground]
      person: [ground, not_ground]
steps: 2600
lr: 2e-4
seed: 4
threshold: 0.7
