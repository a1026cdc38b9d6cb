from django.urls import path

from dpcomp.dashboard.views import datasets, experiments, home, releases

urlpatterns = [
    path("", home.show, name="home"),
    path("datasets/", home.upload, name="upload"),
    path("datasets/<int:pk>/", datasets.show, name="dataset"),
    path("datasets/<int:pk>/evaluate", datasets.evaluate, name="evaluate"),
    path("datasets/<int:pk>/histogram", datasets.histogram, name="histogram"),
    path("datasets/<int:pk>/classes", datasets.classes, name="classes"),
    path("datasets/<int:pk>/delete", datasets.delete, name="delete-dataset"),
    path("experiments/<int:pk>/", experiments.show, name="experiment"),
    path("experiments/<int:pk>/progress", experiments.progress, name="progress"),
    path("experiments/<int:pk>/results.csv", experiments.results_csv, name="results-csv"),
    path("experiments/<int:pk>/release", releases.show, name="release"),
    path("experiments/<int:pk>/release.csv", releases.cells_csv, name="release-csv"),
    path("experiments/<int:pk>/queries.csv", releases.queries_csv, name="queries-csv"),
    path("experiments/<int:pk>/table.csv", releases.table_csv, name="table-csv"),
]
