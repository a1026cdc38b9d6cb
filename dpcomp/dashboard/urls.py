from django.urls import path

from dpcomp.dashboard.views import (
    algorithms,
    datasets,
    experiments,
    home,
    leaderboards,
    releases,
    submissions,
)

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
    path("submit/", submissions.submit, name="submit"),
    path("submit/examples/<str:name>", submissions.starter, name="starter"),
    path("algorithms/<int:pk>/", algorithms.show, name="algorithm"),
    path("algorithms/<int:pk>/review", algorithms.review, name="algorithm-review"),
    path("algorithms/<int:pk>/source", algorithms.source, name="algorithm-source"),
    path("algorithms/<int:pk>/publish", submissions.publish, name="publish"),
    path("algorithms/<int:pk>/withdraw", submissions.withdraw, name="withdraw"),
    path("algorithms/<str:name>/", algorithms.show_built_in, name="built-in"),
    path("leaderboards/", leaderboards.show, name="leaderboards"),
    path("leaderboards/<slug:name>/", leaderboards.show, name="leaderboard"),
    path("leaderboards/<slug:name>.csv", leaderboards.as_csv, name="leaderboard-csv"),
]
