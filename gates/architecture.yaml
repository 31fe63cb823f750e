goalgate: 1
gates:
  10A: {title: Dependencies point inward, checks: [dependency-direction]}
  10B: {title: The container injects abstractions, checks: [container-injects-abstractions]}
  10C: {title: Factories return interfaces, checks: [factories-return-interfaces]}
  10D: {title: Factories are named for what they create, checks: [factory-names-match-purpose]}
  10E: {title: No provider is hard-coded, checks: [no-hard-coded-providers]}
  10F: {title: Dependencies can be replaced in tests, checks: [dependencies-mockable]}
  10:
    title: The infrastructure is sound
    gates: [10A, 10B, 10C, 10D, 10E, 10F]
  boundaries:
    title: Modules keep to their boundaries, and form no cycle
    checks: [module-boundaries, no-import-cycles, all-code-in-layers]
  honest-tests:
    title: The tests can fail, and production code knows nothing of them
    checks: [tests-assert-something, mocks-match-reality, no-test-doubles-in-production]
  default:
    title: What `check` and `validate-edit` run
    checks: [parses, domain-is-pure, factory-interfaces-in-domain, import-contracts]
    gates: [10, boundaries, honest-tests]
  commit:
    title: What a finished step must pass; the pre-commit hook runs this
    checks: [imports-resolve]
    gates: [default]
