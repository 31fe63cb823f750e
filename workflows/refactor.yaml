# No failing test is needed: the existing tests pass unweakened, and must notice when a changed function is emptied.
goalgate: 1
extends: tdd
about: The code is reshaped, and its tests still cover it
new_behaviour: false

goals:
  TESTS_PASSING: {about: 'the tests pass, and none was weakened'}
  READY_TO_MERGE: {about: 'some test notices when a changed function is emptied, and no policy was loosened'}

nets:
  implementation:
    without: [TESTS_FAILING]
    transitions:
      - {to: TESTS_PASSING, gate: 8}
      - {from: TESTS_PASSING, to: QUALITY_GATES_PASSING, gate: 9}

  validation:
    transitions:
      - {to: INFRASTRUCTURE_VALIDATED}
      - {from: INFRASTRUCTURE_VALIDATED, to: READY_TO_MERGE, gate: refactored}
