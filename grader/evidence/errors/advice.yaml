# Advice on errors that do not depend on a library's version. `error` is a regular expression for
# the exception's class and message, and `statement` one for the code that failed. The first
# entry that fits decides.

# What the grading machine cannot do. These cost the student nothing.
machine:
  - error: '^(?:URLError|gaierror|ConnectionError|MaxRetryError)|urlopen error|Network is unreach|name resolution|^OSError: \[Errno 95\]'
    advice: Notebooks are graded without a network, so nothing can be downloaded.

  - error: (?s)^LookupError.{0,200}Resource.{0,100}not found
    advice: The grading machine has only nltk's usual corpora, and this is not one of them.

  - error: ^TclError|no display name|Cannot load backend|not a recogni[sz]ed (?:GUI|backend)
    advice: The grading machine has no screen for windows. Use %matplotlib inline.

  - error: ^ExecutableNotFound|GraphViz's executables|\"dot\" not found
    advice: The grading machine lacks Graphviz. sklearn.tree.plot_tree() draws a tree without it.

  - error: cannot open shared object|DLL load failed|binary incompatibility|Library not loaded
    advice: A package is not installed properly on the grading machine.

# The student's own mistakes, often made by running cells out of order.
mistakes:
  - error: '^StdinNotImplementedError|^EOFError|raw_input was called|^BdbQuit'
    statement: breakpoint\(|set_trace\(|%debug|pdb\.
    advice: >-
      This line starts the debugger, which waits for someone to type, and nobody is there during
      grading. Remove it.

  - error: ^UsageError.{0,30}magic.{0,20}`%%
    advice: >-
      A line that starts with %% works only as the very first line of its cell, so the cell stopped
      there. Move it above every comment and line of code.

  - error: ^UsageError
    advice: >-
      A line that starts with % is a command to IPython, which did not understand this one. Check
      its spelling, and put any comment on a line of its own.

  - error: '^StdinNotImplementedError|^EOFError: EOF when reading|raw_input was called'
    advice: >-
      input() waits for someone to type, and nobody is there during grading. Put the value in the
      code instead.

  - error: ^(?:Indentation|Tab)Error
    advice: >-
      The indentation is uneven, so nothing in this cell ran. Line up the lines of each block.

  - error: ^SyntaxError
    advice: >-
      Python could not read this cell, so nothing in it ran. Look for an unclosed bracket or quote,
      a missing colon or comma, or text that belongs in a Markdown cell.

  - error: ^SystemExit
    advice: exit() ends the notebook's work. Remove it.

  - error: ^NotFittedError|no attribute '\w+[^_]_'
    advice: >-
      The model or scaler is used before it has been fitted, or has no such result. Call fit() on
      this very object first.

  - error: ^FileNotFoundError
    advice: >-
      This file was not handed in, and no earlier cell makes it. Hand it in, or make it in the
      notebook.

  - error: ^KeyError|Could not interpret (?:value|input)|not a column of
    advice: >-
      There is no such column or key at this point. Check its spelling and capitals, and whether an
      earlier cell dropped, renamed or encoded it.

  - error: could not convert string to float
    advice: Text reached a step that needs numbers. Encode the categorical columns first.

  - error: contains (?:NaN|infinity)
    advice: The data has gaps here. Drop or fill them, and check that map() covered every value.

  - error: inconsistent numbers of samples|Length of values|same (?:size|length|first dim)|could not be broadcast|Shape of passed values
    advice: >-
      Two things that must match have different lengths. Check that they come from the same split;
      train_test_split returns X_train, X_test, y_train, y_test in that order.

  - error: features, but \w+ is expecting|feature names should match|[Ff]eature.names mismatch
    advice: >-
      The model is given other columns than it was trained on. Prepare both in the same way.

  - error: Expected (?:a )?2.?[Dd]
    advice: scikit-learn wants a table here, not one column. Use df[['name']] or reshape(-1, 1).

  - error: Unknown label type.{0,4}continuous|mix of .*continuous|continuous is not supported
    advice: >-
      A classifier or a classification metric was given continuous values. Use a regressor, with R²,
      MAE or RMSE.

  - error: values to unpack
    advice: The number of names left of = is not the number of values on its right.

  - error: "'NoneType' object"
    advice: >-
      A variable holds None. Methods called with inplace=True return None, so do not assign their
      result.

  - error: object is not callable
    advice: >-
      This is a value, not a function. Drop the brackets, or check whether a variable has taken the
      function's name.

  - error: missing \d+ required positional
    advice: An argument is missing. Check too that the model was made with brackets, as in SVR().

  - error: truth value of an?
    advice: Combine conditions on columns with & and |, each in brackets.

  - error: ^IndexError
    advice: The position lies beyond the end. Positions count from 0.

  - error: ^ZeroDivisionError
    advice: Something was divided by zero.

  - error: ^RecursionError
    advice: A function calls itself without end.

  - error: ^AssertionError
    advice: An assert statement found its condition false.
