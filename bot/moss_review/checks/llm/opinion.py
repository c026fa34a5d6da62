from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.language_model import NoAnswerError
from moss_review.model.prose import code, counted
from moss_review.model.report import Confidence, Severity

LONGEST_SENTENCE = 500
CUT_OFF = "its reply was cut off at the limit of tokens (raise `MOSS_REVIEW_LLM_TOKENS`, and the server's context)"


@rule("llm", Severity.SUGGESTION, confidence=Confidence.POSSIBLE)
def opinion(review: Review) -> Iterator[Claim]:
    """A language model's remark on a changed line: `llm/bug`, `llm/security`, `llm/performance` or `llm/style`.

    Some faults only a reader sees. The model gets one request, with the changed functions, the headers of their
    callers and callees, the other findings, the team's notes and the project's guidelines.

    A remark is dropped unless it quotes a changed line, and if it names a symbol that does not exist. Nothing
    checks that the rest of it is true. A timeout or a malformed reply is listed as skipped.
    """
    if not (model := review.tools.language_model):
        return
    from moss_review.checks.llm._material import BYTES_PER_TOKEN, gather
    from moss_review.checks.llm._reply import INSTRUCTIONS, MOST_REMARKS, SCHEMA, place_of, read_reply, remedy_of

    known = sorted(review.findings, key=lambda finding: finding.severity.rank)
    material = gather(review, known, model.tokens * BYTES_PER_TOKEN - len(INSTRUCTIONS))
    if material.left_out:
        left_out = counted(material.left_out, "changed passage")
        review.skip("", f"the model's token budget left out {left_out} (`MOSS_REVIEW_LLM_TOKENS` sets it)")
    if not material.shown:
        return
    is_cut_off = False
    try:
        reply = model.ask(INSTRUCTIONS, material.text, SCHEMA)
        is_cut_off = reply.is_cut_off
        remarks, malformed = read_reply(reply.text)
    except NoAnswerError as error:
        review.skip("", f"the language model's pass (`--llm`): {CUT_OFF if is_cut_off else error}")
        return
    if is_cut_off:
        review.skip("", f"the end of the language model's pass (`--llm`): {CUT_OFF}")
    if malformed:
        review.skip("", f"{counted(malformed, 'malformed remark')} of the language model (`--llm`)")
    placed = {(place, remark.category): remark for remark in remarks if (place := place_of(review, material, remark))}
    for (place, category), remark in list(placed.items())[:MOST_REMARKS]:
        file = (review.base if place.in_base else review.head).source(place.path)
        yield Claim(
            place,
            file.symbol_at(place.line).qualified if file else "",
            f"{code(model.name)} says: {_sentence(remark.message)}",
            variant=category,
            remedy=_sentence(remedy_of(review, remark, place)),
        )


def _sentence(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LONGEST_SENTENCE else line[:LONGEST_SENTENCE].rpartition(" ")[0] + " …"
