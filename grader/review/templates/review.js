// One script for the overview and the marking screen, so that going from one to the other needs
// no page load, during which keys would be lost.

const numberIn = (text) => (/^(\d+[.,]?\d*|[.,]\d+)$/.test(text.trim()) ? Number(text.replace(",", ".")) : NaN);

function startMarking(typedAhead) {
{% include "screen.js" %}

{% include "saving.js" %}

{% include "keys.js" %}
}

{% include "home.js" %}

if (document.getElementById("mark")) startMarking([]);
