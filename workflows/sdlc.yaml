# From intent to merge, in three phases and 13 states. Gate n leaves state n.
goalgate: 1
goal: CODE_READY_TO_MERGE
about: The change is designed, proved by its tests, and fit to merge
spec:
  Intent: What problem does this change solve, and for whom? A sentence or two.
  Domain model: Name each domain type that the change adds in backticks, or write Unchanged.
  Ubiquitous language: Define the terms that the code and the tests will use, or write Unchanged.
  Behaviours: Write each behaviour as a scenario, in Given, When and Then lines.

nets:
  main:
    goals:
      DESIGN_PHASE: {net: design, edit: [spec, docs, tests, structure]}
      IMPLEMENTATION_PHASE: {net: implementation, gate: 20}
      VALIDATION_PHASE: {net: validation, terminal: success}
    transitions:
      - {to: DESIGN_PHASE, when: no-behaviour-change}
      - {to: DESIGN_PHASE, when: refactor}
      - {to: DESIGN_PHASE, when: fix}   # Without this line, every fix needs a spec.
      - {to: DESIGN_PHASE}
      - {from: DESIGN_PHASE, to: IMPLEMENTATION_PHASE}
      - {from: IMPLEMENTATION_PHASE, to: VALIDATION_PHASE}

  design:
    goals:
      INTENT_DEFINED:
        about: the spec's Intent section states the problem
      SPECIFICATION_COMPLETE:
        about: the spec's Domain model, Ubiquitous language and Behaviours sections are filled in
      DOMAIN_INTERFACES_DEFINED:
        about: the types that the Domain model names exist in the domain, which does no I/O
      ACL_INTERFACES_DEFINED:
        about: each adapter that the inner layers use implements a port
      INFRASTRUCTURE_ABSTRACTIONS_DEFINED:
        about: each factory has an interface in the inner layers, and is named for what it creates
      DEPENDENCY_INJECTION_DESIGNED:
        about: the container wires each port that a service needs
        terminal: success
      DESIGN_FAILED: {terminal: failure}
    transitions:
      - {to: INTENT_DEFINED, gate: 0}
      - {from: INTENT_DEFINED, to: SPECIFICATION_COMPLETE, gate: 1}
      - {from: SPECIFICATION_COMPLETE, to: DOMAIN_INTERFACES_DEFINED, gate: 2}
      - {from: DOMAIN_INTERFACES_DEFINED, to: ACL_INTERFACES_DEFINED, gate: 3}
      - {from: ACL_INTERFACES_DEFINED, to: INFRASTRUCTURE_ABSTRACTIONS_DEFINED, gate: 4}
      - {from: INFRASTRUCTURE_ABSTRACTIONS_DEFINED, to: DEPENDENCY_INJECTION_DESIGNED, when: nothing-to-wire}
      - {from: INFRASTRUCTURE_ABSTRACTIONS_DEFINED, to: DEPENDENCY_INJECTION_DESIGNED, gate: 5}

  implementation:
    goals:
      BDD_SCENARIOS_DEFINED:
        about: the change has Given/When/Then scenarios, in a .feature file or under Behaviours
        edit: [spec, docs, tests, structure]
        checks: {mocks-match-reality: {missing: warning}}
      TESTS_FAILING:
        about: new tests for the behaviour fail, because it is not written yet
        edit: [spec, docs, tests, structure]
        checks: {mocks-match-reality: {missing: warning}}
      TESTS_PASSING:
        about: the behaviour is written, and those same tests and all the others pass
      QUALITY_GATES_PASSING:
        about: pytest, mypy, ruff and the formatter pass
        terminal: success
      IMPLEMENTATION_FAILED: {terminal: failure}
    transitions:
      - {to: BDD_SCENARIOS_DEFINED, when: no-behaviour-change}
      - {to: BDD_SCENARIOS_DEFINED, when: refactor}
      - {to: BDD_SCENARIOS_DEFINED, gate: 6}
      - {from: BDD_SCENARIOS_DEFINED, to: TESTS_FAILING, when: no-behaviour-change}
      - {from: BDD_SCENARIOS_DEFINED, to: TESTS_FAILING, when: refactor}
      - {from: BDD_SCENARIOS_DEFINED, to: TESTS_FAILING, gate: 7}
      - {from: TESTS_FAILING, to: TESTS_PASSING, gate: 8}
      - {from: TESTS_PASSING, to: QUALITY_GATES_PASSING, gate: 9}

  validation:
    goals:
      INFRASTRUCTURE_VALIDATED:
        about: the six architecture checks pass
        net: architecture
        opaque: true
      ARCHITECTURE_ALIGNED:
        about: the docs and the spec describe the code as it is
      READY_TO_MERGE:
        about: the tests prove and guard the change, and no policy was loosened
        terminal: success
      VALIDATION_FAILED: {terminal: failure}
    transitions:
      - {to: INFRASTRUCTURE_VALIDATED}
      - {from: INFRASTRUCTURE_VALIDATED, to: ARCHITECTURE_ALIGNED, gate: 11}
      - {from: ARCHITECTURE_ALIGNED, to: READY_TO_MERGE, when: refactor, gate: refactored}
      - {from: ARCHITECTURE_ALIGNED, to: READY_TO_MERGE, gate: 12}

  architecture:
    goals:
      DEPENDENCIES_POINT_INWARD: {about: no inner layer imports an outer one}
      ABSTRACTIONS_INJECTED: {about: the container hands ports to services}
      FACTORIES_RETURN_INTERFACES: {about: no factory returns an adapter type}
      FACTORIES_NAMED_FOR_PURPOSE: {about: each factory is named for what it creates}
      PROVIDERS_CONFIGURED: {about: models and providers come from configuration}
      DEPENDENCIES_MOCKABLE: {about: services take interfaces and build no clients}
      ALL_SIX_HOLD: {terminal: success}
    transitions:
      - to:
          DEPENDENCIES_POINT_INWARD: 10A
          ABSTRACTIONS_INJECTED: 10B
          FACTORIES_RETURN_INTERFACES: 10C
          FACTORIES_NAMED_FOR_PURPOSE: 10D
          PROVIDERS_CONFIGURED: 10E
          DEPENDENCIES_MOCKABLE: 10F
      - from:
          - DEPENDENCIES_POINT_INWARD
          - ABSTRACTIONS_INJECTED
          - FACTORIES_RETURN_INTERFACES
          - FACTORIES_NAMED_FOR_PURPOSE
          - PROVIDERS_CONFIGURED
          - DEPENDENCIES_MOCKABLE
        to: ALL_SIX_HOLD
        gate: 10
