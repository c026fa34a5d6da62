"""The names that Django and Jinja supply themselves, in any version still in use."""

from moss_review.frameworks.support.names import Names

DJANGO_TAGS = frozenset(
    """autoescape block comment csp_nonce_attr csrf_token cycle debug extends filter firstof for if ifchanged ifequal
    ifnotequal include load lorem now partial partialdef querystring regroup resetcycle spaceless templatetag url
    verbatim widthratio with""".split()
)
DJANGO_FILTERS = frozenset(
    """add addslashes capfirst center cut date default default_if_none dictsort dictsortreversed divisibleby escape
    escapejs escapeseq filesizeformat first floatformat force_escape get_digit iriencode join json_script last length
    length_is linebreaks linebreaksbr linenumbers ljust lower make_list phone2numeric pluralize pprint random rjust safe
    safeseq slice slugify stringformat striptags time timesince timeuntil title truncatechars truncatechars_html
    truncatewords truncatewords_html unordered_list upper urlencode urlize urlizetrunc wordcount wordwrap
    yesno""".split()
)
DJANGO_LIBRARIES = {
    "cache": ("cache", ""),
    "humanize": ("", "apnumber intcomma intword naturalday naturaltime ordinal"),
    "i18n": (
        """blocktrans blocktranslate get_available_languages get_current_language get_current_language_bidi
        get_language_info get_language_info_list language trans translate""",
        "language_bidi language_name language_name_local language_name_translated",
    ),
    "l10n": ("localize", "localize unlocalize"),
    "static": ("get_media_prefix get_static_prefix static", ""),
    "staticfiles": ("static", ""),
    "admin_static": ("static", ""),
    "tz": ("get_current_timezone localtime timezone", "localtime timezone utc"),
}
"""The tags and the filters of each."""
DJANGO_TEMPLATES = Names(
    r"admin/(404|500|actions|app_index|app_list|base|base_site|color_theme_toggle|date_hierarchy|filter|index).html",
    r"admin/(invalid_setup|login|nav_sidebar|object_history|pagination|popup_response|search_form|submit_line).html",
    r"admin/(change_\w+|delete_\w*confirmation|prepopulated_fields_js).html",
    r"admin/(auth/user|edit_inline|includes|widgets)/\w+.html",
    r"registration/(logged_out|password_(change|reset)_\w+).(html|txt)",
    r"(admin_doc|auth/widgets|django|gis|postgres)/\S+|sitemap(_index)?.xml",
)
LIBRARY_ATTRIBUTES = frozenset(
    """as_div as_p as_table as_ul app_label auto_id cleaned_data date_joined email first_name get_absolute_url
    get_full_name get_full_path get_id get_short_name get_username has_next has_other_pages has_prev has_previous
    has_usable_password help_text id_for_label is_active is_anonymous is_authenticated is_bound is_hidden is_staff
    is_superuser is_valid label_tag last_login last_name media model_name next_page_number non_field_errors num_pages
    object_list page_range per_page previous_page_number url_name username verbose_name verbose_name_plural
    view_name""".split()
)
"""What templates often read from users, forms, pages and requests, whose classes are a library's."""
USUAL_VARIABLES = frozenset(
    """DEFAULT_MESSAGE_LEVELS LANGUAGES LANGUAGE_BIDI LANGUAGE_CODE MEDIA_URL STATIC_URL TIME_ZONE config csrf_token
    current_user debug g messages perms request session sql_queries user""".split()
)
"""What the context processors of Django, Flask and Flask-Login give to every template."""
GENERIC_VIEW_VARIABLES = frozenset("form is_paginated object object_list page_obj paginator view".split())
