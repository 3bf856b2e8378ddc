# What each setting means, for docs/reference/settings.md. The names and defaults come from the code.
# After a change here, run `make docs`.

introductions:
  run: >-
    Set these on the command line or in an experiment. `dataset`, `generator`, `split`, `metrics`,
    `weighting` and `experiment` choose configs from the [catalogue](catalogue.md).
    [Weightings](weighting.md#keys) and [tables](tables.md#keys) have keys of their own.
  dataset: >-
    Set these in a dataset's config, or as `dataset.NAME=VALUE`. What is left unset is detected.
  split: >-
    Set these as `split.NAME=VALUE`. See [splits](data.md#splits).
  generators: >-
    Set these as `generator.NAME=VALUE`. A setting with no meaning here belongs to another author's
    package, and has the name that the package gives it. Every generator also has
    [`keep_rules`](rules.md#keeping-the-rules), which is off except in `generate`.

run:
  seed: Seeds the split, the fit, the sample and each metric, independently of each other
  rows: The number of rows to sample. By default it is the number of training rows
  jobs: The number of cells to run at once. By default it is what the cores, memory and GPUs allow
  threads: Threads for each fit. They can change the samples, so another number makes another entrant
  report: Whether to write `report.html` and the figures
  debug: Fits one cell in the foreground, so that `print` and `breakpoint()` work
  limits.seconds: The [time limit](running.md#limits-and-failures) for fitting and sampling one cell
  limits.memory_gb: The memory limit for fitting and sampling one cell
  protection.similarity: The level of the [similarity filter](protection.md), `medium` or `high`
  protection.outliers: The level of the outlier filter, `medium`, `high` or `auto`
  protection.early_stopping: Whether to shorten training until the samples show no large leak
  tune.trials: The number of [tuning](running.md#tuning) trials for each cell

dataset:
  path: The file, relative to the working directory. For related tables it is a SQLite file, or a folder with a file named after each table
  encoding: The name of a Python codec, such as `cp1257`
  separator: A punctuation mark, or `comma`, `semicolon`, `tab`, `space` or `pipe`
  skip_rows: The number of rows before the header or, with `names`, before the data
  names: Column names, for a file with no header
  sheet: A workbook's sheet, even a hidden one, or a SQLite table
  shape: The `[rows, columns]` that the file must have
  decimal: The decimal mark, `point` or `comma`
  day_first: Whether ambiguous dates have the day before the month
  date_formats: 'A `strptime` format for each column, such as `{day: "%Y%m%d"}`'
  missing: Further values that mean missing in any column
  missing_codes: The values that mean missing in each column
  replace: "Replacements for each column, as `{as written: as meant}`"
  columns: The [kind](data.md#column-kinds) of each column
  orders: "Each ordered column's categories from lowest to highest, such as `{size: [S, M, L]}`"
  metadata: SDV's metadata JSON, for one table or several. Its personal-data types become `text`, and `columns` overrides it
  drop: Columns to ignore
  max_rows: Uses a stratified sample of this many rows, which is the same for every seed and keeps people whole
  group_by: The column that [identifies people](data.md#several-rows-per-person). `true` looks for one, and `false` doesn't
  target: The column that utility metrics predict, and by which splits are stratified
  keys: The columns that an attacker knows
  sensitive: The columns that an attacker tries to learn
  key_pairs: The pairs of columns whose relation matters most
  public: "What is known without seeing the rows: each column's `[low, high]` or its categories"
  constraints: SDV constraints, each with its class under `type`. SDV gets the columns of an arithmetic constraint as numbers
  rules: Formulas to `add`, and found [rules](rules.md#adding-and-removing-rules) to `remove`
  tables: The [related tables](related-tables.md) to use, each with its own settings. By default they are all of a SQLite file's
  root: The root of the related tables
  primary_key: A related table's primary key. A table without children needs none
  foreign_keys: The parent table of each foreign key column. By default they are a SQLite file's own
  unique: Columns whose combination no two rows share. By default they are a primary key of several columns
  drop_orphans: Leaves out rows whose keys don't resolve, and the rows below them
  openml_id: An OpenML dataset's id, in place of `path`
  embedded: A dataset that an installed package holds, in place of `path`
  download: The `url` and `sha256` of a public dataset. With it, `path` is relative to the [download folder](data.md#downloads)
  published_holdout: The publisher's test file, for `split=published`
  published_skip_rows: The number of first rows that `split=published` leaves out
  credit: Whom to cite for the data
  licence: The data's licence
  source: The data's web page

split:
  holdout: The share of the rows that is held out
  fresh: The share of the rows that is set aside for the reference `fresh`
  fixed: Whether to use the published split, which ignores the seed
  train_rows: Trains on [only this many rows](data.md#fewer-training-rows), against the same holdout

generators:
  arf:
    trees: The number of trees in a forest
    min_leaf: The fewest real rows in a leaf
    max_rounds: The most forests to train
    tolerance: An accuracy of up to 0.5 plus this counts as chance
  boosted:
    rounds: The most trees in one model
    learning_rate: The shrinkage of each tree
    leaves: The most leaves in a tree. Columns other than the target get half as many, to memorise less
    min_leaf: The fewest rows in a leaf. Columns other than the target need at least 2.5% of the rows or 100, whichever is fewer
    bins: A numeric column is halved until a part has 1 / `bins` of its rows. Long tails are halved further
    max_predictors: The most earlier columns that a column depends on, chosen by rank correlation. The target uses all
    target_models: The number of models averaged for the target
    min_count: The fewest people who must have a category, or reach a number, for it to be drawn
  cart:
    min_leaf: The fewest rows in a leaf. Larger leaves memorise less
    max_predictors: The most earlier columns that a tree sees. They are the target, and those of greatest rank correlation
    smoothing: "`density` or `spline` moves each drawn number and date before the next column is drawn"
  command:
    arguments: The program and its [arguments](generator-contract.md#programs). You must set this
    format: "`csv` or `parquet`, for `{train}` and `{output}`"
    depends_on: Further files whose change causes a refit. The program, the files in `arguments` and a Python script's local imports already do
  dp_vae:
    epsilon: The epsilon of the whole budget
    delta: The delta of the whole budget. Keep it well under 1 / rows
    epochs: Passes over the rows
    batch_size: The expected size of a Poisson-sampled batch, which is at most a tenth of the rows
    learning_rate: Adam's learning rate, which falls to 0
    hidden: The size of the hidden layers
    latent: The size of the latent space
    beta: The weight of the KL term
    bins: Intervals for each numeric column, besides its frequent exact values
    enable_gpu: &gpu Whether to use a GPU if there is one
    secure_noise: Draws noise from no seed. `generate` sets it
  noisy_copy:
    noise: The jitter, as a share of each numeric column's standard deviation
  smote:
    neighbours: The number of nearest rows in the same class to choose from
  tabddpm: &tabddpm
    <<: &diffusion
      batch_size: The most rows in a batch
      min_batches: The fewest batches in an epoch
      learning_rate: AdamW's learning rate
      width: The width of the time vector and the MLP's input
      enable_gpu: *gpu
      accelerate: On a GPU, compiles the step and trains the MLP in bfloat16. This needs Triton and a C compiler, so turn it off if it fails
    steps: The number of updates, rounded up to whole epochs
    max_epochs: Ends the fit before `steps` on a small table
    weight_decay: AdamW's weight decay
    hidden: The sizes of the MLP's hidden layers
    timesteps: The number of diffusion steps
  tabddpm_small: *tabddpm
  tabdiff: &tabdiff
    <<: &transformer
      <<: *diffusion
      width: The width of the time vector and the MLP's input. The hidden layers are 2, 2 and 1 times as wide
      epochs: Passes over the rows for the diffusion
      linear_decay: Lowers the learning rate linearly to 0 over all epochs, instead of at each plateau
      token_width: The size of a column's token
      layers: The number of transformer layers
      feed_forward: The width of a transformer's feed-forward layer
      sampling_steps: The number of noise levels that the sampler visits
    last_numeric_weight: The weight of the numeric loss goes linearly from 1 to this
  tabdiff_small: *tabdiff
  tabsyn: &tabsyn
    <<: *transformer
    vae_epochs: Passes over the rows for the VAE
    vae_learning_rate: The VAE's learning rate
    beta: The initial weight of the VAE's KL term
  tabsyn_small: *tabsyn
