source_roots: [src]
layers:
  domain: [shop.domain]
  application: [shop.application]
  infrastructure: [shop.infrastructure]
  presentation: [shop.cli]
  composition: [shop.main]
