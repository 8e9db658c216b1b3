# conda env create -f envs/conda.yaml && conda activate boundsort && snakemake --cores 2
# For a GPU, put pytorch-gpu in place of pytorch-cpu, and cuda* in place of cpu*.
name: boundsort
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - cloudpickle>=3
  - filelock>=3.16
  - jinja2>=3.1.6
  - matplotlib-base>=3.10
  - numba>=0.64
  - numpy>=2.4.5
  - openpyxl>=3.1.5
  - packaging>=24
  - pandas>=3.0
  - psutil>=7
  - psycopg>=3.2.1
  - pyarrow>=21
  - pydantic>=2.11
  - python-duckdb>=1.4
  - pytorch-cpu>=2.13
  - pyyaml>=6.0.3
  - requests>=2.32.2
  - scikit-learn>=1.8
  - statsmodels>=0.14.6
  - tabulate>=0.9
  - tenacity>=9.1.4
  - tqdm>=4.67
  - xgboost >=3.2 cpu*
  - pip
  - pip: # conda-forge does not have Snakemake
      - loky>=3.7
      - snakemake>=9.20,<10
      - snakemake-executor-plugin-cluster-generic>=1.0.9
      - snakemake-executor-plugin-slurm>=2.8
