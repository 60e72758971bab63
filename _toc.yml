format: jb-book
root: chapters/index
parts:
  - caption: Start here
    chapters:
      - file: chapters/00-a-forest-in-twenty-minutes
      - file: chapters/primer-pandas
      - file: chapters/primer-validation
      - file: chapters/primer-slopes
  - caption: I. Decision trees
    chapters:
      - file: chapters/01-first-tree
      - file: chapters/02-choosing-a-split
      - file: chapters/03-growing-a-tree
      - file: chapters/04-regression-trees
      - file: chapters/05-categories-and-missing
  - caption: II. Pruning
    chapters:
      - file: chapters/06-pre-pruning
      - file: chapters/07-post-pruning
  - caption: III. Bagging and forests
    chapters:
      - file: chapters/08-bias-variance
      - file: chapters/09-bagging
      - file: chapters/10-random-forests
      - file: chapters/11-extra-trees
  - caption: IV. Boosting
    chapters:
      - file: chapters/12-gradient-boosting
      - file: chapters/13-adaboost
      - file: chapters/14-histogram-boosting
  - caption: V. In practice
    chapters:
      - file: chapters/15-feature-importance
      - file: chapters/16-explaining-predictions
      - file: chapters/17-beyond-the-mean
      - file: chapters/18-making-trees-fast
      - file: chapters/19-choosing-a-model
  - caption: VI. At work
    chapters:
      - file: chapters/20-rare-classes
      - file: chapters/21-tuning-and-comparing
      - file: chapters/22-xgboost-and-lightgbm
      - file: chapters/23-text-and-time
  - caption: Assignments
    chapters:
      - file: exercises/01-impurity
      - file: exercises/02-grow-a-tree
      - file: exercises/03-regression-and-categories
      - file: exercises/04-pruning
      - file: exercises/05-bagging
      - file: exercises/06-forests
      - file: exercises/07-gradient-boosting
      - file: exercises/08-adaboost-and-newton
      - file: exercises/09-explaining
      - file: exercises/10-capstone
      - file: exercises/11-rare-classes
      - file: exercises/12-tuning
  - caption: Reference
    chapters:
      - file: chapters/install
      - file: chapters/cheat-sheet
      - file: chapters/glossary
      - file: chapters/api
      - file: chapters/data
      - file: chapters/references
      - file: chapters/instructors
