# A failing test, then the code, then the same checks as sdlc, with no spec to write.
goalgate: 1
extends: sdlc
about: The change is proved by its tests, and fit to merge
spec: {}

nets:
  main:
    without: [DESIGN_PHASE]
    transitions:
      - {to: IMPLEMENTATION_PHASE}
      - {from: IMPLEMENTATION_PHASE, to: VALIDATION_PHASE}

  implementation:
    without: [BDD_SCENARIOS_DEFINED]
    transitions:
      - {to: TESTS_FAILING, when: no-behaviour-change}
      - {to: TESTS_FAILING, when: refactor}
      - {to: TESTS_FAILING, gate: 7}
      - {from: TESTS_FAILING, to: TESTS_PASSING, gate: 8}
      - {from: TESTS_PASSING, to: QUALITY_GATES_PASSING, gate: 9}

  validation:
    without: [ARCHITECTURE_ALIGNED]
    transitions:
      - {to: INFRASTRUCTURE_VALIDATED}
      - {from: INFRASTRUCTURE_VALIDATED, to: READY_TO_MERGE, when: refactor, gate: refactored}
      - {from: INFRASTRUCTURE_VALIDATED, to: READY_TO_MERGE, gate: 12}
