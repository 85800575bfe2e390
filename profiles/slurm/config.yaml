# snakemake --profile profiles/slurm        (docs/workflow.md)

executor: slurm
jobs: 200

# A fit's time and memory are estimated from its number of moves. A job that fails is tried again
# with more of both, and goes on from its last finished fold.
retries: 2

# For the other jobs. Add `slurm_account` and `slurm_partition` if your cluster needs them.
default-resources:
  runtime: 120 * attempt
  mem_mb: 4000 * attempt

# Seconds to wait for a file that another node has written.
latency-wait: 60
