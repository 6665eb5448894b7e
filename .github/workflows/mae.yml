name: MAE check
on: [push, pull_request]
permissions:
  contents: read
jobs:
  thesis:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install .
      - run: recsys sweep configs/thesis.yaml --check configs/expected/thesis.csv
