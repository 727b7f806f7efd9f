@param String word
<span class="badge ${word}">${word.replace('_', ' ')}</span>
