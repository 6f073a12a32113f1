# The environment of every rule under `--sdm conda`. It holds the libraries only: jobs run the
# copy of avf that started the workflow. pocketsphinx is not on conda-forge, and taking the rest
# from pip too gives the versions that `pins.txt` has for this Python.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - av==19.1.0
      - hmmlearn==0.3.3
      - jinja2==3.1.6
      - lark==1.3.1
      - librosa==1.0.1
      - matplotlib==3.11.2
      - num2words==0.5.14
      - numba==0.68.1
      - numpy==2.5.5
      - opencv-python-headless==5.1.0.95
      - pandas==3.1.2
      - pillow==13.0.0
      - platformdirs==4.16.0
      - pocketsphinx==5.1.1
      - pooch==1.9.0
      - praatio==6.2.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - rapidfuzz==4.0.1
      - scikit-learn==1.10.0
      - scipy==1.18.1
      - soxr==1.2.0
