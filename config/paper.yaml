# The laboratory experiments of van Opheusden et al., Nature 618 (2023), with the paper's figures:
#     snakemake --cores all --configfile config/paper.yaml
# The moves are downloaded and checked against their SHA-256, unless a copy is in data/raw/.
# docs/paper.md has the results, and the time that they take.

seed: 1
paper: true

# To skip the fitting, put the published tables (osf.io/n2xjm) in a folder, and name it here.
# given_fits: data/published_fits

data:
  sources:
    - published: human-vs-human
    - published: learning
    - published: time pressure

models:
  - main
  # Lesions
  - no_center
  - no_two_connected
  - no_two_unconnected
  - no_three
  - no_four
  - no_feature_drop
  - no_passive_scale
  - no_pruning
  - no_tree
  - no_noise
  # Modifications
  - fixed_iterations
  - fixed_depth
  - fixed_branching
  - tile_drop
  - optimal_weights
  - mcts
  # Extensions
  - orientation_weights
  - orientation_drop
  - type_drop
  - triangle
  - opponent_scaling

fit: # half the usual work, which leaves a model's mean loss a noise of 0.002
  effort: 0.5
  learning_effort: 0.5

posterior: false # true adds intervals for main, at a few CPU seconds for each person and session

statistics:
  models: [main]
  positions: paper
  # The paper searches every position 10 times. That takes 50 times as long as this.
  depth_samples: 1
  depth_every: 5
  samples: 60
  predict: [human-vs-human] # no figure needs the others' moves simulated
