-- The audit's reading must not depend on the database's locale, as lower() and letter classes do. So the letters are
-- listed here. They are Unicode 14's, which is the oldest that a supported Postgres normalises by.
CREATE OR REPLACE FUNCTION forgetdb.squash(text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    -- All but letters and digits.
    dropped CONSTANT text :=
        '[\u0001-\u002f\u003a-\u0040\u005b-\u0060\u007b-\u00bf\u00d7\u00f7\u02c2-\u02c5\u02d2-\u02eb\u02ed'
        '\u02ef-\u036f\u0375\u03f6\u0482-\u0489\u055a-\u055f\u0589-\u05c7\u05f3-\u061f\u064b-\u065f\u066a-\u066d'
        '\u0670\u06d4\u06d6-\u06e4\u06e7-\u06ed\u06fd-\u06fe\u0700-\u070f\u0711\u0730-\u074a\u07a6-\u07b0'
        '\u07eb-\u07f3\u07f6-\u07f9\u07fd-\u07ff\u0816-\u0819\u081b-\u0823\u0825-\u0827\u0829-\u083e\u0859-\u085e'
        '\u0888\u0890-\u089f\u08ca-\u0903\u093a-\u093c\u093e-\u094f\u0951-\u0957\u0962-\u0965\u0970\u0981-\u0983'
        '\u09bc\u09be-\u09cd\u09d7\u09e2-\u09e3\u09f2-\u09f3\u09fa-\u09fb\u09fd-\u0a03\u0a3c-\u0a51\u0a70-\u0a71'
        '\u0a75-\u0a83\u0abc\u0abe-\u0acd\u0ae2-\u0ae3\u0af0-\u0af1\u0afa-\u0b03\u0b3c\u0b3e-\u0b57\u0b62-\u0b63'
        '\u0b70\u0b82\u0bbe-\u0bcd\u0bd7\u0bf3-\u0c04\u0c3c\u0c3e-\u0c56\u0c62-\u0c63\u0c77\u0c7f\u0c81-\u0c84'
        '\u0cbc\u0cbe-\u0cd6\u0ce2-\u0ce3\u0d00-\u0d03\u0d3b-\u0d3c\u0d3e-\u0d4d\u0d4f\u0d57\u0d62-\u0d63\u0d79'
        '\u0d81-\u0d83\u0dca-\u0ddf\u0df2-\u0df4\u0e31\u0e34-\u0e3f\u0e47-\u0e4f\u0e5a-\u0e5b\u0eb1\u0eb4-\u0ebc'
        '\u0ec8-\u0ecd\u0f01-\u0f1f\u0f34-\u0f3f\u0f71-\u0f87\u0f8d-\u0fda\u102b-\u103e\u104a-\u104f\u1056-\u1059'
        '\u105e-\u1060\u1062-\u1064\u1067-\u106d\u1071-\u1074\u1082-\u108d\u108f\u109a-\u109f\u10fb\u135d-\u1368'
        '\u1390-\u1399\u1400\u166d-\u166e\u1680\u169b-\u169c\u16eb-\u16ed\u1712-\u1715\u1732-\u1736\u1752-\u1753'
        '\u1772-\u1773\u17b4-\u17d6\u17d8-\u17db\u17dd\u1800-\u180f\u1885-\u1886\u18a9\u1920-\u1945\u19de-\u19ff'
        '\u1a17-\u1a1f\u1a55-\u1a7f\u1aa0-\u1aa6\u1aa8-\u1b04\u1b34-\u1b44\u1b5a-\u1b82\u1ba1-\u1bad\u1be6-\u1bff'
        '\u1c24-\u1c3f\u1c7e-\u1c7f\u1cc0-\u1ce8\u1ced\u1cf4\u1cf7-\u1cf9\u1dc0-\u1dff\u200b-\u212e\u213a-\u214d'
        '\u214f\u218a-\u244a\u2500-\u2775\u2794-\u2bff\u2ce5-\u2cea\u2cef-\u2cf1\u2cf9-\u2cfc\u2cfe-\u2cff'
        '\u2d70-\u2d7f\u2de0-\u2e2e\u2e30-\u3004\u3008-\u3020\u302a-\u3030\u3037\u303d-\u303f\u3099-\u309a\u30a0'
        '\u30fb\u3190-\u3191\u31c0-\u31e3\u327f\u4dc0-\u4dff\ua490-\ua4c6\ua4fe-\ua4ff\ua60d-\ua60f\ua66f-\ua67e'
        '\ua69e-\ua69f\ua6f0-\ua716\ua720-\ua721\ua789-\ua78a\ua802\ua806\ua80b\ua823-\ua82c\ua836-\ua839'
        '\ua874-\ua881\ua8b4-\ua8cf\ua8e0-\ua8f1\ua8f8-\ua8fa\ua8fc\ua8ff\ua926-\ua92f\ua947-\ua95f\ua980-\ua983'
        '\ua9b3-\ua9cd\ua9de-\ua9df\ua9e5\uaa29-\uaa36\uaa43\uaa4c-\uaa4d\uaa5c-\uaa5f\uaa77-\uaa79\uaa7b-\uaa7d'
        '\uaab0\uaab2-\uaab4\uaab7-\uaab8\uaabe-\uaabf\uaac1\uaade-\uaadf\uaaeb-\uaaf1\uaaf5-\uaaf6\uab5b'
        '\uab6a-\uab6b\uabe3-\uabed\ue000-\uf8ff\ufb1e-\ufe46\ufeff-\ufffd\U00010100-\U00010102'
        '\U00010137-\U0001013f\U00010179-\U00010189\U0001018c-\U000101fd\U000102e0\U00010376-\U0001037a\U0001039f'
        '\U000103d0\U0001056f\U00010857\U00010877-\U00010878\U0001091f\U0001093f\U00010a01-\U00010a0f'
        '\U00010a38-\U00010a3f\U00010a50-\U00010a58\U00010a7f\U00010ac8\U00010ae5-\U00010ae6\U00010af0-\U00010af6'
        '\U00010b39-\U00010b3f\U00010b99-\U00010b9c\U00010d24-\U00010d27\U00010eab-\U00010ead\U00010f46-\U00010f50'
        '\U00010f55-\U00010f59\U00010f82-\U00010f89\U00011000-\U00011002\U00011038-\U0001104d\U00011070'
        '\U00011073-\U00011074\U0001107f-\U00011082\U000110b0-\U000110cd\U00011100-\U00011102\U00011127-\U00011134'
        '\U00011140-\U00011143\U00011145-\U00011146\U00011173-\U00011175\U00011180-\U00011182\U000111b3-\U000111c0'
        '\U000111c5-\U000111cf\U000111db\U000111dd-\U000111df\U0001122c-\U0001123e\U000112a9\U000112df-\U000112ea'
        '\U00011300-\U00011303\U0001133b-\U0001133c\U0001133e-\U0001134d\U00011357\U00011362-\U00011374'
        '\U00011435-\U00011446\U0001144b-\U0001144f\U0001145a-\U0001145e\U000114b0-\U000114c3\U000114c6'
        '\U000115af-\U000115d7\U000115dc-\U000115dd\U00011630-\U00011643\U00011660-\U0001166c\U000116ab-\U000116b7'
        '\U000116b9\U0001171d-\U0001172b\U0001173c-\U0001173f\U0001182c-\U0001183b\U00011930-\U0001193e\U00011940'
        '\U00011942-\U00011946\U000119d1-\U000119e0\U000119e2\U000119e4\U00011a01-\U00011a0a\U00011a33-\U00011a39'
        '\U00011a3b-\U00011a47\U00011a51-\U00011a5b\U00011a8a-\U00011a9c\U00011a9e-\U00011aa2\U00011c2f-\U00011c3f'
        '\U00011c41-\U00011c45\U00011c70-\U00011c71\U00011c92-\U00011cb6\U00011d31-\U00011d45\U00011d47'
        '\U00011d8a-\U00011d97\U00011ef3-\U00011ef8\U00011fd5-\U00011fff\U00012470-\U00012474\U00012ff1-\U00012ff2'
        '\U00013430-\U00013438\U00016a6e-\U00016a6f\U00016af0-\U00016af5\U00016b30-\U00016b3f\U00016b44-\U00016b45'
        '\U00016e97-\U00016e9a\U00016f4f\U00016f51-\U00016f92\U00016fe2\U00016fe4-\U00016ff1\U0001bc9c-\U0001d245'
        '\U0001d300-\U0001d356\U0001d800-\U0001daaf\U0001e000-\U0001e02a\U0001e130-\U0001e136\U0001e14f\U0001e2ae'
        '\U0001e2ec-\U0001e2ef\U0001e2ff\U0001e8d0-\U0001e8d6\U0001e944-\U0001e94a\U0001e95e-\U0001e95f\U0001ecac'
        '\U0001ecb0\U0001ed2e\U0001eef0-\U0001f0f5\U0001f10d-\U0001fbca\U000e0001-\U0010fffd]+';
    -- translate() reads its list for each character, so the common letters have a short list of their own.
    common_capitals CONSTANT text := 'ÆÐØÞĐĦıŁŒΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩςЂЄЅІЈЉЊЋЏАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ';
    common_small CONSTANT text := 'æðøþđħiłœαβγδεζηθικλμνξοπρστυφχψωσђєѕіјљњћџабвгдежзиклмнопрстуфхцчшщъыьэюя';
    rare_capitals CONSTANT text :=
        'ŊŦƁƂƄƆƇƉƊƋƎƏƐƑƓƔƖƗƘƜƝƟƢƤƦƧƩƬƮƱƲƳƵƷƸƼǤǶǷȜȠȢȤȺȻȽȾɁɃɄɅɆɈɊɌɎͰͲͶͿϏϘϚϜϞϠϢϤϦϨϪϬϮϷϺϽϾϿѠѢ'
        'ѤѦѨѪѬѮѰѲѴѸѺѼѾҀҊҌҎҐҒҔҖҘҚҜҞҠҢҤҦҨҪҬҮҰҲҴҶҸҺҼҾӀӃӅӇӉӋӍӔӘӠӨӶӺӼӾԀԂԄԆԈԊԌԎԐԒԔԖԘԚԜԞԠԢԤԦԨԪԬԮ'
        'ԱԲԳԴԵԶԷԸԹԺԻԼԽԾԿՀՁՂՃՄՅՆՇՈՉՊՋՌՍՎՏՐՑՒՓՔՕՖႠႡႢႣႤႥႦႧႨႩႪႫႬႭႮႯႰႱႲႳႴႵႶႷႸႹႺႻႼႽႾႿჀჁჂჃჄჅჇჍᏸᏹ'
        'ᏺᏻᏼᏽᲀᲁᲂᲃᲄᲅᲆᲇᲈᲐᲑᲒᲓᲔᲕᲖᲗᲘᲙᲚᲛᲜᲝᲞᲟᲠᲡᲢᲣᲤᲥᲦᲧᲨᲩᲪᲫᲬᲭᲮᲯᲰᲱᲲᲳᲴᲵᲶᲷᲸᲹᲺᲽᲾᲿỺỼỾℲↃⰀⰁⰂⰃⰄⰅⰆⰇⰈⰉⰊⰋⰌⰍⰎⰏ'
        'ⰐⰑⰒⰓⰔⰕⰖⰗⰘⰙⰚⰛⰜⰝⰞⰟⰠⰡⰢⰣⰤⰥⰦⰧⰨⰩⰪⰫⰬⰭⰮⰯⱠⱢⱣⱤⱧⱩⱫⱭⱮⱯⱰⱲⱵⱾⱿⲀⲂⲄⲆⲈⲊⲌⲎⲐⲒⲔⲖⲘⲚⲜⲞⲠⲢⲤⲦⲨⲪⲬⲮⲰⲲⲴⲶⲸⲺⲼⲾⳀ'
        'ⳂⳄⳆⳈⳊⳌⳎⳐⳒⳔⳖⳘⳚⳜⳞⳠⳢⳫⳭⳲꙀꙂꙄꙆꙈꙊꙌꙎꙐꙒꙔꙖꙘꙚꙜꙞꙠꙢꙤꙦꙨꙪꙬꚀꚂꚄꚆꚈꚊꚌꚎꚐꚒꚔꚖꚘꚚꜢꜤꜦꜨꜪꜬꜮꜲꜴꜶꜸꜺꜼꜾꝀꝂꝄꝆꝈꝊꝌꝎꝐ'
        'ꝒꝔꝖꝘꝚꝜꝞꝠꝢꝤꝦꝨꝪꝬꝮꝹꝻꝽꝾꞀꞂꞄꞆꞋꞍꞐꞒꞖꞘꞚꞜꞞꞠꞢꞤꞦꞨꞪꞫꞬꞭꞮꞰꞱꞲꞳꞴꞶꞸꞺꞼꞾꟀꟂꟄꟅꟆꟇꟉꟐꟖꟘꟵꭰꭱꭲꭳꭴꭵꭶꭷꭸꭹꭺꭻꭼꭽꭾꭿꮀ'
        'ꮁꮂꮃꮄꮅꮆꮇꮈꮉꮊꮋꮌꮍꮎꮏꮐꮑꮒꮓꮔꮕꮖꮗꮘꮙꮚꮛꮜꮝꮞꮟꮠꮡꮢꮣꮤꮥꮦꮧꮨꮩꮪꮫꮬꮭꮮꮯꮰꮱꮲꮳꮴꮵꮶꮷꮸꮹꮺꮻꮼꮽꮾꮿ𐐀𐐁𐐂𐐃𐐄𐐅𐐆𐐇𐐈𐐉𐐊𐐋𐐌𐐍𐐎𐐏𐐐'
        '𐐑𐐒𐐓𐐔𐐕𐐖𐐗𐐘𐐙𐐚𐐛𐐜𐐝𐐞𐐟𐐠𐐡𐐢𐐣𐐤𐐥𐐦𐐧𐒰𐒱𐒲𐒳𐒴𐒵𐒶𐒷𐒸𐒹𐒺𐒻𐒼𐒽𐒾𐒿𐓀𐓁𐓂𐓃𐓄𐓅𐓆𐓇𐓈𐓉𐓊𐓋𐓌𐓍𐓎𐓏𐓐𐓑𐓒𐓓𐕰𐕱𐕲𐕳𐕴𐕵𐕶𐕷𐕸𐕹𐕺𐕼𐕽𐕾𐕿𐖀𐖁𐖂𐖃𐖄𐖅'
        '𐖆𐖇𐖈𐖉𐖊𐖌𐖍𐖎𐖏𐖐𐖑𐖒𐖔𐖕𐲀𐲁𐲂𐲃𐲄𐲅𐲆𐲇𐲈𐲉𐲊𐲋𐲌𐲍𐲎𐲏𐲐𐲑𐲒𐲓𐲔𐲕𐲖𐲗𐲘𐲙𐲚𐲛𐲜𐲝𐲞𐲟𐲠𐲡𐲢𐲣𐲤𐲥𐲦𐲧𐲨𐲩𐲪𐲫𐲬𐲭𐲮𐲯𐲰𐲱𐲲𑢠𑢡𑢢𑢣𑢤𑢥𑢦𑢧𑢨𑢩𑢪𑢫𑢬𑢭𑢮'
        '𑢯𑢰𑢱𑢲𑢳𑢴𑢵𑢶𑢷𑢸𑢹𑢺𑢻𑢼𑢽𑢾𑢿𖹀𖹁𖹂𖹃𖹄𖹅𖹆𖹇𖹈𖹉𖹊𖹋𖹌𖹍𖹎𖹏𖹐𖹑𖹒𖹓𖹔𖹕𖹖𖹗𖹘𖹙𖹚𖹛𖹜𖹝𖹞𖹟𞤀𞤁𞤂𞤃𞤄𞤅𞤆𞤇𞤈𞤉𞤊𞤋𞤌𞤍𞤎𞤏𞤐𞤑𞤒𞤓𞤔𞤕𞤖𞤗𞤘𞤙𞤚𞤛𞤜𞤝𞤞'
        '𞤟𞤠𞤡';
    rare_small CONSTANT text :=
        'ŋŧɓƃƅɔƈɖɗƌǝəɛƒɠɣɩɨƙɯɲɵƣƥʀƨʃƭʈʊʋƴƶʒƹƽǥƕƿȝƞȣȥⱥȼƚⱦɂƀʉʌɇɉɋɍɏͱͳͷϳϗϙϛϝϟϡϣϥϧϩϫϭϯϸϻͻͼͽѡѣ'
        'ѥѧѩѫѭѯѱѳѵѹѻѽѿҁҋҍҏґғҕҗҙқҝҟҡңҥҧҩҫҭүұҳҵҷҹһҽҿӏӄӆӈӊӌӎӕәӡөӷӻӽӿԁԃԅԇԉԋԍԏԑԓԕԗԙԛԝԟԡԣԥԧԩԫԭԯ'
        'աբգդեզէըթժիլխծկհձղճմյնշոչպջռսվտրցւփքօֆⴀⴁⴂⴃⴄⴅⴆⴇⴈⴉⴊⴋⴌⴍⴎⴏⴐⴑⴒⴓⴔⴕⴖⴗⴘⴙⴚⴛⴜⴝⴞⴟⴠⴡⴢⴣⴤⴥⴧⴭᏰᏱ'
        'ᏲᏳᏴᏵвдосттъѣꙋაბგდევზთიკლმნოპჟრსტუფქღყშჩცძწჭხჯჰჱჲჳჴჵჶჷჸჹჺჽჾჿỻỽỿⅎↄⰰⰱⰲⰳⰴⰵⰶⰷⰸⰹⰺⰻⰼⰽⰾⰿ'
        'ⱀⱁⱂⱃⱄⱅⱆⱇⱈⱉⱊⱋⱌⱍⱎⱏⱐⱑⱒⱓⱔⱕⱖⱗⱘⱙⱚⱛⱜⱝⱞⱟⱡɫᵽɽⱨⱪⱬɑɱɐɒⱳⱶȿɀⲁⲃⲅⲇⲉⲋⲍⲏⲑⲓⲕⲗⲙⲛⲝⲟⲡⲣⲥⲧⲩⲫⲭⲯⲱⲳⲵⲷⲹⲻⲽⲿⳁ'
        'ⳃⳅⳇⳉⳋⳍⳏⳑⳓⳕⳗⳙⳛⳝⳟⳡⳣⳬⳮⳳꙁꙃꙅꙇꙉꙋꙍꙏꙑꙓꙕꙗꙙꙛꙝꙟꙡꙣꙥꙧꙩꙫꙭꚁꚃꚅꚇꚉꚋꚍꚏꚑꚓꚕꚗꚙꚛꜣꜥꜧꜩꜫꜭꜯꜳꜵꜷꜹꜻꜽꜿꝁꝃꝅꝇꝉꝋꝍꝏꝑ'
        'ꝓꝕꝗꝙꝛꝝꝟꝡꝣꝥꝧꝩꝫꝭꝯꝺꝼᵹꝿꞁꞃꞅꞇꞌɥꞑꞓꞗꞙꞛꞝꞟꞡꞣꞥꞧꞩɦɜɡɬɪʞʇʝꭓꞵꞷꞹꞻꞽꞿꟁꟃꞔʂᶎꟈꟊꟑꟗꟙꟶᎠᎡᎢᎣᎤᎥᎦᎧᎨᎩᎪᎫᎬᎭᎮᎯᎰ'
        'ᎱᎲᎳᎴᎵᎶᎷᎸᎹᎺᎻᎼᎽᎾᎿᏀᏁᏂᏃᏄᏅᏆᏇᏈᏉᏊᏋᏌᏍᏎᏏᏐᏑᏒᏓᏔᏕᏖᏗᏘᏙᏚᏛᏜᏝᏞᏟᏠᏡᏢᏣᏤᏥᏦᏧᏨᏩᏪᏫᏬᏭᏮᏯ𐐨𐐩𐐪𐐫𐐬𐐭𐐮𐐯𐐰𐐱𐐲𐐳𐐴𐐵𐐶𐐷𐐸'
        '𐐹𐐺𐐻𐐼𐐽𐐾𐐿𐑀𐑁𐑂𐑃𐑄𐑅𐑆𐑇𐑈𐑉𐑊𐑋𐑌𐑍𐑎𐑏𐓘𐓙𐓚𐓛𐓜𐓝𐓞𐓟𐓠𐓡𐓢𐓣𐓤𐓥𐓦𐓧𐓨𐓩𐓪𐓫𐓬𐓭𐓮𐓯𐓰𐓱𐓲𐓳𐓴𐓵𐓶𐓷𐓸𐓹𐓺𐓻𐖗𐖘𐖙𐖚𐖛𐖜𐖝𐖞𐖟𐖠𐖡𐖣𐖤𐖥𐖦𐖧𐖨𐖩𐖪𐖫𐖬'
        '𐖭𐖮𐖯𐖰𐖱𐖳𐖴𐖵𐖶𐖷𐖸𐖹𐖻𐖼𐳀𐳁𐳂𐳃𐳄𐳅𐳆𐳇𐳈𐳉𐳊𐳋𐳌𐳍𐳎𐳏𐳐𐳑𐳒𐳓𐳔𐳕𐳖𐳗𐳘𐳙𐳚𐳛𐳜𐳝𐳞𐳟𐳠𐳡𐳢𐳣𐳤𐳥𐳦𐳧𐳨𐳩𐳪𐳫𐳬𐳭𐳮𐳯𐳰𐳱𐳲𑣀𑣁𑣂𑣃𑣄𑣅𑣆𑣇𑣈𑣉𑣊𑣋𑣌𑣍𑣎'
        '𑣏𑣐𑣑𑣒𑣓𑣔𑣕𑣖𑣗𑣘𑣙𑣚𑣛𑣜𑣝𑣞𑣟𖹠𖹡𖹢𖹣𖹤𖹥𖹦𖹧𖹨𖹩𖹪𖹫𖹬𖹭𖹮𖹯𖹰𖹱𖹲𖹳𖹴𖹵𖹶𖹷𖹸𖹹𖹺𖹻𖹼𖹽𖹾𖹿𞤢𞤣𞤤𞤥𞤦𞤧𞤨𞤩𞤪𞤫𞤬𞤭𞤮𞤯𞤰𞤱𞤲𞤳𞤴𞤵𞤶𞤷𞤸𞤹𞤺𞤻𞤼𞤽𞤾𞤿𞥀'
        '𞥁𞥂𞥃';
    letters text;
BEGIN
    IF octet_length($1) = length($1) THEN
        RETURN regexp_replace(lower($1 COLLATE "C"), '[^a-z0-9]+', '', 'g');
    END IF;
    letters := regexp_replace(lower(normalize($1, NFKD) COLLATE "C"), dropped, '', 'g');
    letters := replace(replace(letters, 'ẞ', 'ss'), 'ß', 'ss');
    IF letters COLLATE "C" ~ ('[' || common_capitals || ']') THEN
        letters := translate(letters, common_capitals, common_small);
    END IF;
    IF letters COLLATE "C" ~ ('[' || rare_capitals || ']') THEN
        letters := translate(letters, rare_capitals, rare_small);
    END IF;
    RETURN letters;
END
$$;

-- The trigram indexes hold the old function's results, and are built again. In between, pg_trgm leaves our schema,
-- where other applications cannot find it.
DO $$
DECLARE
    names text[];
    conditions text[];
BEGIN
    SELECT coalesce(array_agg(relname), '{}'), array_agg(pg_get_expr(indpred, indrelid)) INTO names, conditions
    FROM pg_index JOIN pg_class ON oid = indexrelid
    WHERE indrelid = 'forgetdb.triplets'::regclass AND starts_with(relname, 'large_');
    FOR n IN 1 .. cardinality(names) LOOP
        EXECUTE format('DROP INDEX forgetdb.%I', names[n]);
    END LOOP;

    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_trgm' AND extnamespace = 'forgetdb'::regnamespace) THEN
        BEGIN
            ALTER EXTENSION pg_trgm SET SCHEMA public;
        EXCEPTION WHEN OTHERS THEN
            -- Only a superuser can move it, but its owner can make it anew.
            BEGIN
                DROP EXTENSION pg_trgm;
                CREATE EXTENSION pg_trgm SCHEMA public;
            EXCEPTION WHEN OTHERS THEN
                NULL;  -- it is not ours, or someone depends on it where it is
            END;
        END;
    END IF;

    SET LOCAL maintenance_work_mem = '256MB';
    FOR n IN 1 .. cardinality(names) LOOP
        EXECUTE format(
            'CREATE INDEX %I ON forgetdb.triplets USING gin (forgetdb.letters(subject, relation, object, sources)'
            ' %s.gin_trgm_ops) WITH (gin_pending_list_limit = 256) WHERE %s',
            names[n], (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm'), conditions[n]);
        EXECUTE format('ALTER INDEX forgetdb.%I ALTER COLUMN 1 SET STATISTICS 0', names[n]);
    END LOOP;
END
$$;
