"""The mechanical remedies that `goalgate fix` applies."""
