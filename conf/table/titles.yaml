# The packaged generators and datasets under the names that papers give them
default_names:
  aim: AIM
  arf: ARF
  argn: TabularARGN
  bayesian_network: Bayesian network
  boosted: Boosted trees
  cart: CART
  copulagan: CopulaGAN
  ctgan: CTGAN
  dp_vae: DP-VAE
  forest_diffusion: ForestDiffusion
  gaussian_copula: Gaussian copula
  great: GReaT
  hma: HMA
  mst: MST
  privbayes: PrivBayes
  realtabformer: REaLTabFormer
  smote: SMOTE
  tabddpm: TabDDPM
  tabddpm_small: TabDDPM (small)
  tabdiff: TabDiff
  tabdiff_small: TabDiff (small)
  tabsyn: TabSyn
  tabsyn_small: TabSyn (small)
  tvae: TVAE

  copy: Copy
  fresh: Fresh real rows
  independent: Independent
  noisy_copy: Noisy copy
  uniform: Uniform

  abalone: Abalone
  adult: Adult
  anes96: ANES 1996
  bank: Bank
  beijing: Beijing
  breast_cancer: Breast cancer
  chinook: Chinook
  default: Default
  diabetes: Diabetes
  diabetes130: Diabetes 130
  fair: Fair
  german: German credit
  heart: Heart
  magic: Magic
  modechoice: Mode choice
  penguins: Penguins
  randhie: RAND HIE
  shoppers: Shoppers
  wine_quality: Wine quality
