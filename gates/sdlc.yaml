goalgate: 1
gates:
  0:
    title: The intent is stated
    checks: [intent-stated]
  1:
    title: The specification is complete
    checks: [specification-complete]
  2:
    title: The domain's types exist, and the domain is pure
    checks: [parses, domain-types-defined, domain-is-pure]
  3:
    title: Ports stand between the inner layers and the adapters
    checks: [acl-interfaces-exist]
  4:
    title: Factories have interfaces in the inner layers
    checks: [acl-interfaces-exist, factory-interfaces-in-domain, domain-is-pure, factory-names-match-purpose]
  5:
    title: The container wires every port that a service needs
    checks: [factory-names-match-purpose, container-specified, container-injects-abstractions]
  6:
    title: The behaviour is written down as scenarios
    checks: [scenarios-defined]
  7:
    title: New tests fail because the behaviour is missing
    checks: [tests-failing, tests-assert-something, mocks-match-reality, no-test-doubles-in-production]
  8:
    title: Those tests and all the others pass
    checks: [tests-passing, tests-not-weakened, no-stubs, code-not-fitted-to-tests, failures-not-hidden, scenarios-run]
    gates: [honest-tests]
  9:
    title: pytest, mypy, ruff and the formatter pass
    checks: [pytest, mypy, ruff, formatter]
  11:
    title: The docs describe the code
    checks: [docs-match-code]
  12:
    title: The tests prove the change, and no rule was loosened
    checks: [tests-prove-change, tests-catch-gutting, tests-catch-mutants, policy-not-weakened]
    gates: [commit]
  20:
    title: The implementation is complete
    gates: [8, 9]
  refactored:
    title: The tests guard the changed code, and no rule was loosened
    checks: [tests-catch-gutting, tests-catch-mutants, policy-not-weakened]
    gates: [commit]
