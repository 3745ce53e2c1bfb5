# The packages that are installed for a notebook that imports them, by that name. Each gets the
# newest version that fits the libraries beside it. A lower bound keeps the installer from going
# back to a release that merely fails to say what it needs.

# Models
xgboost: [xgboost>=1.5]
lightgbm: [lightgbm>=3.3]
catboost: [catboost>=1.1]
imblearn: [imbalanced-learn>=0.6]
statsmodels: [statsmodels>=0.12.2]
patsy: [patsy]
pmdarima: [pmdarima>=2]
prophet: [prophet>=1.1]
arch: [arch>=5]
lifelines: [lifelines>=0.27]
mlxtend: [mlxtend>=0.21]
category_encoders: [category-encoders>=2.5]
feature_engine: [feature-engine>=1.1]
kneed: [kneed>=0.8]
kmodes: [kmodes>=0.12]
hdbscan: [hdbscan>=0.8.33]
umap: [umap-learn>=0.5.5]
optuna: [optuna>=3]
hyperopt: [hyperopt>=0.2.7, setuptools<80]
skopt: [scikit-optimize>=0.9]
bayes_opt: [bayesian-optimization>=1.4]
pingouin: [pingouin>=0.5]
lazypredict: [lazypredict>=0.2.12]

# Neural networks
torch: [torch==2.13.0]
torchvision: [torch==2.13.0, torchvision]
torchsummary: [torch==2.13.0, torchsummary]
torchinfo: [torch==2.13.0, torchinfo]
torchmetrics: [torch==2.13.0, torchmetrics>=1]
tensorflow: &tensorflow
  - tensorflow-cpu>=2.10; platform_machine in 'x86_64 AMD64' and sys_platform != 'darwin'
  - tensorflow>=2.10; platform_machine not in 'x86_64 AMD64' or sys_platform == 'darwin'
keras: *tensorflow
scikeras: [scikeras>=0.10]
keras_tuner: [keras-tuner>=1.3]

# Explaining models
shap: [shap>=0.41]
eli5: [eli5>=0.14]
yellowbrick: [yellowbrick>=1.5, setuptools<80]
scikitplot: [scikit-plot>=0.3.7]

# Plots
plotly: [plotly>=5, nbformat]
altair: [altair>=4.2]
bokeh: [bokeh>=2.4]
plotnine: [plotnine>=0.8]
folium: [folium>=0.14]
missingno: [missingno>=0.5]
wordcloud: [wordcloud>=1.9]
squarify: [squarify]
matplotlib_venn: [matplotlib-venn]
graphviz: [graphviz>=0.20]
pydot: [pydot]
pydotplus: [pydot]  # It has no wheel, so a stand-in is made of this.
networkx: [networkx>=2.6]
ipywidgets: [ipywidgets>=8]
ydata_profiling: &profiling [ydata-profiling>=4.6, setuptools<80]
pandas_profiling: *profiling
sweetviz: [sweetviz>=2.2, setuptools<80]

# Tables and files
polars: [polars>=1, pyarrow]
pyarrow: [pyarrow]
duckdb: [duckdb>=1]
sqlalchemy: [sqlalchemy>=1.4]
openpyxl: [openpyxl>=3.1]
xlrd: [xlrd>=2]
lxml: [lxml]
bs4: [beautifulsoup4]
yaml: [pyyaml]
chardet: [chardet]
tabulate: [tabulate>=0.9]
prettytable: [prettytable]

# Text. Later versions of nltk cannot read the corpora that both of their sources offer.
nltk: [nltk==3.8.1]
textblob: [nltk==3.8.1, textblob>=0.17]
vaderSentiment: [vaderSentiment]
gensim: [gensim>=4.3]
emoji: [emoji]
regex: [regex]
unidecode: [unidecode]

# Pictures
cv2: [opencv-python-headless>=4.6]
skimage: [scikit-image>=0.19]

# Others
datascience: [datascience>=0.17]
uncertainties: [uncertainties]
sympy: [sympy]
numba: [numba>=0.56]
tqdm: [tqdm]
termcolor: [termcolor]
colorama: [colorama]
holidays: [holidays]
pytz: [pytz]
six: [six]
