"""Right answers to `clusters`, in several styles."""

DISCUSSION = """
# %% md
K-means cuts the larger cloud in half because it must use every centre that it is given, whereas
DBSCAN keeps that cloud whole and throws more flowers out as noise when its radius is small.
"""

KAGGLE = f"""
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.cluster import DBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

df = pd.read_csv("../input/iris/Iris.csv")
features = df.drop(columns=["Id", "Species"])
X = StandardScaler().fit_transform(features)
# %%
wcss = [KMeans(k, random_state=0).fit(X).inertia_ for k in range(1, 11)]
plt.plot(wcss)
# %%
labels = KMeans(3, random_state=0).fit_predict(X)
# %%
plane = PCA(2).fit_transform(X)
plt.scatter(plane[:, 0], plane[:, 1])
# %%
found = [DBSCAN(eps=radius).fit_predict(X) for radius in (0.5, 0.8)]
{DISCUSSION}"""

BY_HAND = f"""
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn import cluster, datasets, decomposition

raw = datasets.load_iris().data
z = (raw - raw.min(axis=0)) / np.ptp(raw, axis=0)
fits = {{k: cluster.KMeans(n_clusters=k).fit(z) for k in range(1, 11)}}
means = [((z - m.cluster_centers_[m.labels_]) ** 2).sum(axis=1).mean() for m in fits.values()]
sns.lineplot(data=pd.DataFrame({{"k": list(fits), "mean square": means}}), x="k", y="mean square")
# %% md
The elbow is at three.
# %%
view = pd.DataFrame(decomposition.PCA(n_components=2).fit_transform(z), columns=["a", "b"])
sns.scatterplot(data=view, x="a", y="b", hue=fits[3].labels_)
narrow = cluster.DBSCAN(0.1).fit(z)
wide = cluster.DBSCAN(0.3).fit(z)
{DISCUSSION}"""

PIPELINES = f"""
import pandas as pd
from sklearn.cluster import DBSCAN, KMeans
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

frame = load_iris(as_frame=True).frame  # holds the labels too


def fitted(*steps):
    measurements = make_column_transformer((StandardScaler(), list(frame.columns[:4])))
    return make_pipeline(measurements, *steps).fit(frame)


sums = {{k: round(fitted(KMeans(k, n_init=3))[-1].inertia_, 2) for k in range(1, 10)}}
pd.Series(sums).plot.bar()
final = fitted(KMeans(2, n_init=3))
# %%
pd.DataFrame(fitted(PCA(2)).transform(frame)).plot.scatter(x=0, y=1)
print([fitted(DBSCAN(eps=eps))[-1].labels_.max() for eps in (0.4, 0.6, 1)])
{DISCUSSION}"""

# With K = 2, the `cluster` column says "setosa or not" exactly, but it was not copied from labels.
KEEPS_ITS_CLUSTERS = KAGGLE.replace("KMeans(3,", "KMeans(2,").replace(
    "found = [", "X = pd.DataFrame(X).assign(cluster=labels).to_numpy()\nfound = ["
)

ON_COMPONENTS = KAGGLE.replace(
    "X = StandardScaler().fit_transform(features)",
    "X = PCA(3).fit_transform(StandardScaler().fit_transform(features.drop_duplicates()))",
)

SEABORN = KAGGLE.replace(
    'df = pd.read_csv("../input/iris/Iris.csv")',
    'import seaborn\ndf = seaborn.load_dataset("iris")',
).replace('["Id", "Species"]', '"species"')

STYLES = {
    "seaborn": SEABORN,
    "kaggle": KAGGLE,
    "by hand": BY_HAND,
    "pipelines": PIPELINES,
    "keeps its clusters": KEEPS_ITS_CLUSTERS,
    "on components": ON_COMPONENTS,
}
