# snakemake --profile profiles/generic      (docs/workflow.md)

executor: cluster-generic
jobs: 200

# Written for PBS. Any command will do that submits the script given after it and prints a job id.
cluster-generic-submit-cmd: >-
  qsub -V -N plyfit.{rule} -j oe -o logs/
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=00:{resources.runtime}:00
cluster-generic-cancel-cmd: qdel

# Without a status command, a job that the scheduler kills is waited for for ever. Give one that
# takes the job's id and prints `running`, `success` or `failed`.
# cluster-generic-status-cmd: ./job-status.sh

retries: 2
default-resources:
  runtime: 120 * attempt
  mem_mb: 4000 * attempt
latency-wait: 60
