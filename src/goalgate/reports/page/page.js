const form = document.getElementById("filters");
const violations = [...document.querySelectorAll("article")];

function applyFilters() {
  const { words, check, severity } = Object.fromEntries(new FormData(form));
  const wanted = words.toLowerCase().split(/\s+/);
  for (const violation of violations) {
    const text = violation.textContent.toLowerCase();
    violation.hidden = !(
      ["", violation.dataset.check].includes(check) &&
      ["", violation.dataset.severity].includes(severity) &&
      wanted.every((word) => text.includes(word))
    );
  }
  form.elements.shown.value = `${violations.filter((violation) => !violation.hidden).length} of ${violations.length}`;
}

if (form) {
  form.addEventListener("input", applyFilters);
  form.addEventListener("change", applyFilters);
  form.addEventListener("submit", (event) => event.preventDefault());
  applyFilters();
}
