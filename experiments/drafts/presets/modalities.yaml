format: 2
title: Did they really say that?
summary: Read, hear or watch short speeches, and say which ones were faked.
recruiter: prolific
consent: |
  You will read, hear or watch short speeches, and judge whether each one is real or was faked by software. You
  will need sound.

  We store your answers, how long they took and how the {many} were shown. We do not store your IP address.
  Answers may be published, without anything that identifies you.

  You must be 18 or older. Taking part is voluntary. You can withdraw at any time, which erases your answers.
debrief: |
  This study asks whether words, a voice or a moving picture tell people most about whether a speech is real,
  so the speeches came in different forms.

  Chance decided whether few or most of yours were fakes. We compare the groups to learn whether that changes
  what people believe.
factors:
  - name: base_rate
    arms:
      - name: low
        change: {test.share_of_fakes: 20}
      - name: high
        change: {test.share_of_fakes: 80}
steps:
  - name: instructions
    kind: page
    title: How it works
    text: |
      Each speech comes as text, as sound, as a video, or as a mixture of them. Move the slider to say how
      confident you are that it is, or is not, a fake.
  - name: test
    kind: block
    count: 28
    feedback: false
    tells_share: false
    transforms: {none: 1, silent: 1, audio_only: 1, text_only: 1, audio_text: 1, silent_text: 1, video_text: 1}
    screens:
      - name: judge
        title: Is this speech real or faked?
        ask: [{name: verdict, kind: slider}]
analyses:
  - name: modality
    title: Accuracy depends on whether a speech is read, heard or watched
    formula: correct ~ transform + C(arm_base_rate, ref="low")
    family: logit
    cluster: participant,stimulus
  - name: base_rate
    title: Meeting more fakes makes people readier to say fake
    formula: says_fake ~ C(arm_base_rate, ref="low") + is_fake
    cluster: participant,stimulus
    family: probit
