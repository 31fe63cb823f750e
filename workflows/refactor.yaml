# For saying at `start` that behaviour stays as it is. The old tests must hold, and guard the changed code.
goalgate: 1
extends: tdd
about: The code is reshaped, and its tests still cover it
new_behaviour: false

goals:
  TESTS_PASSING: {about: 'the tests pass, and none was weakened'}
  READY_TO_MERGE: {about: 'the tests guard the changed code, and no policy was loosened'}

nets:
  implementation:
    without: [TESTS_FAILING]
    transitions:
      - {to: TESTS_PASSING, gate: 8}
      - {from: TESTS_PASSING, to: QUALITY_GATES_PASSING, gate: 9}
